#pragma once

#include <optional>
#include <vector>

#include "core/check.hpp"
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

/// Adds to a logit for each band. The blocks are too narrow to carry every harmonic, so they also say how the
/// result follows the detail of the levels and of the SNRs.
template <class Backend>
class BandHead {
 public:
  using Tensor = typename Backend::Tensor;

  /// With a `gain` of 0 it starts as `bias` in every band.
  BandHead(typename Backend::Parameters& parameters, const std::string& prefix, const std::string& name,
           int channels, float gain, float bias = 0)
      : offset_(parameters, prefix + name, channels, Bands::kCount, 0.2F * gain, bias),
        level_slope_(parameters, prefix + "level_slope", channels, Bands::kCount, 0.1F * gain, 0.5F * gain),
        snr_slope_(parameters, prefix + "snr_slope", channels, Bands::kCount, 0.1F * gain, gain) {}

  Tensor operator()(const Tensor& steps, const Tensor& levels, const Tensor& snrs) const {
    return offset_.added_to(Backend::add(Backend::multiply(level_slope_(steps), levels),
                                         Backend::multiply(snr_slope_(steps), snrs)),
                            steps);
  }

 private:
  nn::Linear<Backend> offset_;
  nn::Linear<Backend> level_slope_;
  nn::Linear<Backend> snr_slope_;
};

/// Tells speech from noise, and from its own late reverberation, causally.
template <class Backend>
class DenoiserNetwork {
 public:
  using Tensor = typename Backend::Tensor;
  using States = std::vector<typename Backend::State>;

  struct Output {
    Tensor log_snr;  ///< In each band: the speech's power over the noise's.
    Tensor voice;    ///< The pitch is that between this frame and the last.
    Tensor steps;    ///< What the blocks made of the frames.
  };

  DenoiserNetwork(typename Backend::Parameters& parameters, const DenoiserShape& shape)
      : levels_(parameters, "denoiser.levels", Bands::kCount, shape.channels),
        snrs_(parameters, "denoiser.snrs", Bands::kCount, shape.channels),
        log_snr_(parameters, "denoiser.", "log_snr", shape.channels, 1),
        voice_(parameters, "denoiser.voice", shape.channels, kSpeechColumn + 1, 0.2F) {
    for (int block = 0; block < shape.blocks; ++block)
      blocks_.emplace_back(parameters, "denoiser.block" + std::to_string(block), shape.channels);
    if (shape.version > 1) dryness_.emplace(parameters, "dryness.", "offset", shape.channels, 0, 2);
  }

  [[nodiscard]] States first_states() const { return States(blocks_.size()); }

  /// Takes the next frames' `DenoiserFeatures`.
  Output operator()(const Tensor& levels, const Tensor& snrs, States& states) const {
    Tensor steps = snrs_.added_to(levels_(levels), snrs);
    for (std::size_t block = 0; block < blocks_.size(); ++block) steps = blocks_[block](steps, states[block]);
    steps = Backend::normalize(std::move(steps));
    return {log_snr_(steps, levels, snrs), voice_(steps), std::move(steps)};
  }

  /// The logit of the gain that takes the late reverberation out of each band's speech. Version 1 has none.
  [[nodiscard]] Tensor dryness(const Tensor& steps, const Tensor& levels, const Tensor& snrs) const {
    if (!dryness_) fail("the model is too old to know reverberation");
    return (*dryness_)(steps, levels, snrs);
  }

 private:
  nn::Linear<Backend> levels_;
  nn::Linear<Backend> snrs_;
  std::vector<nn::RecurrentBlock<Backend>> blocks_;
  BandHead<Backend> log_snr_;
  nn::Linear<Backend> voice_;
  std::optional<BandHead<Backend>> dryness_;
};

}  // namespace earshot::enhance
