#pragma once

#include <vector>

#include "nn/layers.hpp"
#include "speaker/architecture.hpp"
#include "speaker/features/band_features.hpp"

namespace earshot::speaker {

/// Silence, one talker, and overlap. A class's index is its number of talkers.
inline constexpr int kActivityClasses = 3;

/// A TCN for voice activity and overlapped speech detection: it tells how many people talk in each step.
template <class Backend>
class ActivityNetwork {
 public:
  using Tensor = typename Backend::Tensor;

  ActivityNetwork(typename Backend::Parameters& parameters, const ActivityShape& shape)
      : input_(parameters, "activity.input", kStepFeatures, shape.channels, 3),
        output_(parameters, "activity.output", shape.channels, kActivityClasses, 0.1F) {
    for (int block = 0; block < shape.stacks * ActivityShape::kBlocks; ++block) {
      blocks_.emplace_back(parameters, "activity.block" + std::to_string(block), shape.channels,
                           shape.channels, 1 << (block % ActivityShape::kBlocks));
    }
  }

  /// The classes' logits, from `spectral_features`.
  Tensor operator()(const Tensor& features) const {
    Tensor steps = input_(features);
    for (const auto& block : blocks_) steps = block(std::move(steps));
    return output_.of_normalized(steps);
  }

 private:
  nn::Linear<Backend> input_;
  std::vector<nn::TemporalBlock<Backend>> blocks_;
  nn::Linear<Backend> output_;
};

}  // namespace earshot::speaker
