#pragma once

#include <vector>

#include "nn/layers.hpp"
#include "speaker/architecture.hpp"
#include "speaker/features/mel.hpp"

namespace earshot::speaker {

/// The frames of the longest window: 3 s.
inline constexpr int kMaxTrunkFrames = 300;

/// The first part of a speaker model: two convolutions and some Transformer layers, wired as the start of
/// Whisper's encoder so that training can begin from that. Radford et al., "Robust Speech Recognition via
/// Large-Scale Weak Supervision".
template <class Backend>
class Trunk {
 public:
  using Tensor = typename Backend::Tensor;

  Trunk(typename Backend::Parameters& parameters, const TrunkShape& shape)
      : first_(parameters, "trunk.convolution0", 3 * kMelBands, shape.channels, 3),
        second_(parameters, "trunk.convolution1", 3 * shape.channels, shape.channels),
        positions_(
            Backend::parameter(parameters, "trunk.positions", kMaxTrunkFrames / 2, shape.channels, {})) {
    for (int layer = 0; layer < shape.layers; ++layer)
      layers_.emplace_back(parameters, "trunk.layer" + std::to_string(layer), shape.channels);
  }

  /// From `whisper_log_mel`: for each 40 ms, the outputs of the convolutions and of each layer, side by side.
  Tensor operator()(const Tensor& log_mel) const {
    Tensor steps = Backend::gelu(first_(Backend::unfold(log_mel, {})));
    steps = Backend::gelu(second_(Backend::unfold(steps, {.stride = 2})));
    Tensor outputs = Backend::normalize(Backend::mean_of_pairs(steps));
    steps = Backend::centre(Backend::add_positions(std::move(steps), positions_));
    for (const auto& layer : layers_) {
      steps = layer(std::move(steps));
      outputs = Backend::join(outputs, Backend::normalize(Backend::mean_of_pairs(steps)));
    }
    return outputs;
  }

 private:
  nn::Linear<Backend> first_;
  nn::Linear<Backend> second_;
  Tensor positions_;
  std::vector<nn::TransformerLayer<Backend>> layers_;
};

}  // namespace earshot::speaker
