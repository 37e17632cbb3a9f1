#pragma once

#include <vector>

#include "extract/networks/architecture.hpp"
#include "extract/networks/patches.hpp"
#include "nn/layers.hpp"

namespace earshot::extract {

/// Weighs the extractor's views of a voice and of its rival, and makes a complex mask of them. Every patch of
/// bands has the same weights, so it learns the shape of a harmonic once for all pitches.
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
    for (const auto& block : blocks_) hidden = block(std::move(hidden));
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
  nn::Linear<Backend> output_;
  int reach_rows_ = 0;
};

}  // namespace earshot::extract
