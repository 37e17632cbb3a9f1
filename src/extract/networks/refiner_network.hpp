#pragma once

#include <optional>
#include <vector>

#include "extract/networks/architecture.hpp"
#include "extract/networks/patches.hpp"
#include "nn/layers.hpp"

namespace earshot::extract {

/// Lets each patch hear the whole of its frame and the frames around it, through a stream of wide frames that
/// runs beside the patches. After the full-band module of Quan and Li, "SpatialNet".
template <class Backend>
class FullBandStage {
 public:
  using Tensor = typename Backend::Tensor;

  /// How many frames it looks each way.
  static constexpr int kReach = 1 + 8;

  FullBandStage(typename Backend::Parameters& parameters, const std::string& name, const RefinerShape& shape)
      : squeeze_(parameters, name + ".squeeze", shape.channels, kSqueezed, 0.5F),
        gather_(parameters, name + ".gather", kPatches * kSqueezed, shape.full_band_channels),
        near_(parameters, name + ".near", shape.full_band_channels, shape.full_band_channels, 1),
        far_(parameters, name + ".far", shape.full_band_channels, shape.full_band_channels, kReach - 1),
        scatter_(parameters, name + ".scatter", shape.full_band_channels, kPatches * kSqueezed),
        expand_(parameters, name + ".expand", kSqueezed, shape.channels, 0.1F) {}

  /// `frames` has nothing before the first stage.
  Tensor operator()(Tensor patches, std::optional<Tensor>& frames) const {
    const Tensor gathered = gather_.of_normalized(Backend::reshape(squeeze_(patches), kPatches * kSqueezed));
    frames = far_(near_(frames ? Backend::add(std::move(*frames), gathered) : gathered));
    return expand_.added_to(std::move(patches), Backend::reshape(scatter_.of_normalized(*frames), kSqueezed));
  }

 private:
  /// The channels of a patch that go to its frame, and that come back.
  static constexpr int kSqueezed = 8;

  nn::Linear<Backend> squeeze_;
  nn::Linear<Backend> gather_;
  nn::TemporalBlock<Backend> near_;
  nn::TemporalBlock<Backend> far_;
  nn::Linear<Backend> scatter_;
  nn::Linear<Backend> expand_;
};

/// Weighs the extractor's views of a voice and of its interferer, and makes a complex mask of them. Every
/// patch of bands has the same weights, so it learns the shape of a harmonic once for all pitches.
template <class Backend>
class RefinerNetwork {
 public:
  using Tensor = typename Backend::Tensor;

  RefinerNetwork(typename Backend::Parameters& parameters, const RefinerShape& shape)
      : input_(parameters, "refiner.input", kPatchFeatures, shape.channels, 2),
        output_(parameters, "refiner.output", shape.channels, 4 * kPatchBands, 0.05F) {
    for (int block = 0; block < shape.blocks; ++block) {
      const int dilation = kDilations.at(block % kDilations.size());
      blocks_.emplace_back(parameters, "refiner.block" + std::to_string(block), shape.channels,
                           shape.channels, dilation);
      reach_rows_ += dilation;
    }
    for (int stage = 0; stage < shape.full_band_stages; ++stage) {
      stages_.emplace_back(parameters, "refiner.full_band" + std::to_string(stage), shape);
      reach_rows_ += (FullBandStage<Backend>::kReach + 1) * kPatches;
    }
  }

  /// How many frames the network looks each way.
  [[nodiscard]] int reach() const { return (reach_rows_ + kPatches - 1) / kPatches; }

  struct Masks {
    Tensor real;
    Tensor imaginary;
  };

  /// A row of `kPatchBands` gains for each row of `Patches`.
  Masks operator()(const Tensor& patches) const {
    Tensor hidden = input_(patches);
    std::optional<Tensor> frames;
    // Each stage comes amid its share of the blocks.
    for (std::size_t block = 0, stage = 0; block < blocks_.size(); ++block) {
      hidden = blocks_[block](std::move(hidden));
      while (stage < stages_.size() && (2 * stage + 1) * blocks_.size() <= 2 * (block + 1) * stages_.size())
        hidden = stages_[stage++](std::move(hidden), frames);
    }
    const Tensor outputs = output_.of_normalized(hidden);
    const auto part = [](const Tensor& of, int index) {
      return Backend::channels(of, index * kPatchBands, kPatchBands);
    };
    // The mean of the two views, corrected, and moved toward whichever view is trusted more.
    const Tensor logits =
        Backend::add(part(outputs, 0),
                     Backend::add(part(patches, 0), Backend::multiply(part(outputs, 1), part(patches, 1))));
    const Tensor share = Backend::sigmoid(Backend::scale(logits, kLogitScale));
    // The phase moves only in a band that two voices share.
    const Tensor doubt = Backend::scale(Backend::subtract(share, Backend::multiply(share, share)), 2);
    return {Backend::add(Backend::multiply(part(outputs, 2), doubt), share),
            Backend::multiply(part(outputs, 3), doubt)};
  }

 private:
  /// A frame's patches are consecutive rows, so the blocks take turns at time and frequency.
  static constexpr std::array kDilations{kPatches, 1, 2 * kPatches, 2};

  nn::Linear<Backend> input_;
  std::vector<nn::TemporalBlock<Backend>> blocks_;
  std::vector<FullBandStage<Backend>> stages_;
  nn::Linear<Backend> output_;
  int reach_rows_ = 0;
};

}  // namespace earshot::extract
