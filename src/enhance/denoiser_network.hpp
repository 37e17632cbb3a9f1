#pragma once

#include <vector>

#include "enhance/bands.hpp"
#include "enhance/denoiser_shape.hpp"
#include "nn/layers.hpp"

namespace earshot::enhance {

/// The columns of `DenoiserNetwork::Output::voice`: logits of pitches 3% apart, of voicing and of speech.
inline constexpr int kPitchClasses = 62;
inline constexpr int kVoicingColumn = kPitchClasses;
inline constexpr int kSpeechColumn = kPitchClasses + 1;
inline constexpr float kLowestPitchHz = 60;
inline constexpr float kPitchClassesPerOctave = 21;

/// Tells speech from noise, causally.
template <class Backend>
class DenoiserNetwork {
 public:
  using Tensor = typename Backend::Tensor;
  using States = std::vector<typename Backend::State>;

  struct Output {
    Tensor log_snr;  ///< In each band: the speech's power over the noise's.
    Tensor voice;    ///< The pitch is that between this frame and the last.
  };

  DenoiserNetwork(typename Backend::Parameters& parameters, const DenoiserShape& shape)
      : levels_(parameters, "denoiser.levels", Bands::kCount, shape.channels),
        snrs_(parameters, "denoiser.snrs", Bands::kCount, shape.channels),
        log_snr_(parameters, "denoiser.log_snr", shape.channels, Bands::kCount, 0.2F),
        level_slope_(parameters, "denoiser.level_slope", shape.channels, Bands::kCount, 0.1F, 0.5F),
        snr_slope_(parameters, "denoiser.snr_slope", shape.channels, Bands::kCount, 0.1F, 1),
        voice_(parameters, "denoiser.voice", shape.channels, kSpeechColumn + 1, 0.2F) {
    for (int block = 0; block < shape.blocks; ++block)
      blocks_.emplace_back(parameters, "denoiser.block" + std::to_string(block), shape.channels);
  }

  [[nodiscard]] States first_states() const { return States(blocks_.size()); }

  /// Takes the next frames' `DenoiserFeatures`.
  Output operator()(const Tensor& levels, const Tensor& snrs, States& states) const {
    Tensor steps = snrs_.added_to(levels_(levels), snrs);
    for (std::size_t block = 0; block < blocks_.size(); ++block) steps = blocks_[block](steps, states[block]);
    steps = Backend::normalize(std::move(steps));
    // The blocks are too narrow to carry every harmonic, so they also say how the result follows the inputs'
    // detail.
    Tensor detail = Backend::add(Backend::multiply(level_slope_(steps), levels),
                                 Backend::multiply(snr_slope_(steps), snrs));
    return {log_snr_.added_to(std::move(detail), steps), voice_(steps)};
  }

 private:
  nn::Linear<Backend> levels_;
  nn::Linear<Backend> snrs_;
  std::vector<nn::RecurrentBlock<Backend>> blocks_;
  nn::Linear<Backend> log_snr_;
  nn::Linear<Backend> level_slope_;
  nn::Linear<Backend> snr_slope_;
  nn::Linear<Backend> voice_;
};

}  // namespace earshot::enhance
