#pragma once

#include <array>

#include "enhance/denoiser_network.hpp"
#include "enhance/phase_features.hpp"

namespace earshot::enhance {

/// The refiner takes the fine bands in patches. A patch's features are its levels, SNRs and phase features.
inline constexpr int kPatchBands = 8;
inline constexpr int kPatches = Bands::kFine / kPatchBands;
inline constexpr int kPatchFeatures = (2 + PhaseFeatures::kCount) * kPatchBands;

/// Fills a frame's rows of the refiner's input.
inline void write_patches(const Bands::Values& levels, const Bands::Values& snrs,
                          const PhaseFeatures::Values& phases, Eigen::Index frame, Matrix& patches) {
  for (Eigen::Index patch = 0; patch < kPatches; ++patch) {
    const Eigen::Index band = patch * kPatchBands;
    Eigen::Map<Eigen::Array<float, kPatchBands, 2 + PhaseFeatures::kCount>>(
        &patches(frame * kPatches + patch, 0))
        << levels.segment<kPatchBands>(band),
        snrs.segment<kPatchBands>(band), phases.middleRows<kPatchBands>(band);
  }
}

/// Corrects a `DenoiserNetwork` by the frames on both sides, with dilated convolutions over its steps. Then a
/// refiner, whose weights all patches share, corrects the fine bands again and turns their phase. Untrained,
/// it changes nothing.
template <class Backend>
class LookAheadNetwork {
 public:
  using Tensor = typename Backend::Tensor;

  static constexpr int kHidden = 256;
  static constexpr int kRefinerChannels = 64;

  struct Output {
    Tensor log_snr;
    Tensor steps;
    std::optional<Tensor> phase_shifts;  ///< Of the fine bands, in radians, if there is a refiner.
  };

  LookAheadNetwork(typename Backend::Parameters& parameters, const DenoiserShape& shape)
      : levels_(parameters, "ahead.levels", Bands::kCount, shape.channels, 0.3F),
        log_snr_(parameters, "ahead.", "log_snr", shape.channels, 0),
        dryness_(parameters, "ahead.dryness.", "offset", shape.channels, 0) {
    for (int block = 0; block < shape.ahead_blocks; ++block) {
      const int dilation = 1 << (block % 4);
      blocks_.emplace_back(parameters, "ahead.block" + std::to_string(block), shape.channels, kHidden,
                           dilation);
      reach_ += dilation;
    }
    if (shape.refiner_blocks > 0) reach_ += refiner_.emplace(parameters, shape).reach();
  }

  /// How many frames it looks each way.
  [[nodiscard]] int reach() const { return reach_; }

  /// Takes the inputs and two outputs of the causal network, and the rows from `write_patches`.
  Output operator()(const Tensor& levels, const Tensor& snrs, Tensor steps, const Tensor& log_snr,
                    const Tensor& patches) const {
    steps = levels_.added_to(std::move(steps), levels);
    for (const auto& block : blocks_) steps = block(std::move(steps));
    Output output{.steps = Backend::normalize(std::move(steps))};
    output.log_snr = Backend::add(log_snr_(output.steps, levels, snrs), log_snr);
    if (refiner_) refiner_->refine(patches, output);
    return output;
  }

  /// What to add to `DenoiserNetwork::dryness`, from this network's steps.
  [[nodiscard]] Tensor dryness(const Tensor& steps, const Tensor& levels, const Tensor& snrs) const {
    return dryness_(steps, levels, snrs);
  }

 private:
  class Refiner {
   public:
    Refiner(typename Backend::Parameters& parameters, const DenoiserShape& shape)
        : patches_(parameters, "ahead.refiner.patches", kPatchFeatures, kRefinerChannels),
          log_snrs_(parameters, "ahead.refiner.log_snrs", kPatchBands, kRefinerChannels, 0.2F),
          context_(parameters, "ahead.refiner.context", shape.channels, kPatches * kRefinerChannels, 0.3F),
          correction_(parameters, "ahead.refiner.correction", kRefinerChannels, kPatchBands, 0),
          turn_(parameters, "ahead.refiner.turn", kRefinerChannels, kPatchBands, 0) {
      for (int block = 0; block < shape.refiner_blocks; ++block) {
        // A frame's patches are consecutive rows, so the blocks take turns at time and frequency.
        const int dilation = (block % 2 == 0 ? kPatches : 1) << (block / 2 % 2);
        blocks_.emplace_back(parameters, "ahead.refiner.block" + std::to_string(block), kRefinerChannels,
                             kRefinerChannels, dilation);
        reach_rows_ += dilation;
      }
    }

    [[nodiscard]] int reach() const { return (reach_rows_ + kPatches - 1) / kPatches; }

    void refine(const Tensor& patches, Output& output) const {
      const Tensor fine = Backend::reshape(Backend::channels(output.log_snr, 0, Bands::kFine), kPatchBands);
      Tensor hidden = log_snrs_.added_to(
          patches_.added_to(Backend::reshape(context_(output.steps), kRefinerChannels), patches), fine);
      for (const auto& block : blocks_) hidden = block(std::move(hidden));
      hidden = Backend::normalize(std::move(hidden));
      output.log_snr =
          Backend::join(Backend::reshape(correction_.added_to(fine, hidden), Bands::kFine),
                        Backend::channels(output.log_snr, Bands::kFine, Bands::kCount - Bands::kFine));
      output.phase_shifts = Backend::reshape(turn_(hidden), Bands::kFine);
    }

   private:
    nn::Linear<Backend> patches_;
    nn::Linear<Backend> log_snrs_;
    nn::Linear<Backend> context_;
    std::vector<nn::TemporalBlock<Backend>> blocks_;
    nn::Linear<Backend> correction_;
    nn::Linear<Backend> turn_;
    int reach_rows_ = 0;
  };

  nn::Linear<Backend> levels_;
  std::vector<nn::TemporalBlock<Backend>> blocks_;
  BandHead<Backend> log_snr_;
  BandHead<Backend> dryness_;
  std::optional<Refiner> refiner_;
  int reach_ = 0;
};

}  // namespace earshot::enhance
