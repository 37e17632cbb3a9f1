#pragma once

#include <cmath>
#include <string>

// Networks are templates on a back end: `EigenBackend`, which documents the operations, runs them, and
// `train::TorchBackend` trains them.

namespace earshot::nn {

/// The normal distribution that a new parameter is drawn from.
struct Init {
  float mean = 0;
  float deviation = 0;
};

/// The steps that a convolution over time reads for each of its outputs.
struct Taps {
  int count = 3;
  int stride = 1;
  int dilation = 1;
  int padding = 1;  ///< Steps of zeros at each end.

  [[nodiscard]] std::ptrdiff_t outputs(std::ptrdiff_t steps) const {
    return (steps + std::ptrdiff_t{2} * padding - std::ptrdiff_t{dilation} * (count - 1) - 1) / stride + 1;
  }
};

template <class Backend>
class Linear {
 public:
  using Tensor = typename Backend::Tensor;

  /// A `gain` of 1 starts the output at the input's variance.
  Linear(typename Backend::Parameters& parameters, const std::string& name, int inputs, int outputs,
         float gain = 1, float bias = 0)
      : weights_(declare(parameters, name, inputs, outputs, gain, bias)) {}

  Tensor operator()(const Tensor& input) const { return Backend::linear(input, weights_); }
  [[nodiscard]] Tensor of_normalized(const Tensor& input) const {
    return Backend::normalized_linear(input, weights_);
  }
  // NOLINTNEXTLINE(performance-unnecessary-value-param): `EigenBackend` works in place
  [[nodiscard]] Tensor added_to(Tensor sums, const Tensor& input) const {
    return Backend::add_linear(std::move(sums), input, weights_);
  }
  [[nodiscard]] const typename Backend::Weights& weights() const { return weights_; }

 private:
  static typename Backend::Weights declare(typename Backend::Parameters& parameters, const std::string& name,
                                           int inputs, int outputs, float gain, float bias) {
    return {Backend::parameter(parameters, name + ".weight", inputs, outputs,
                               {.deviation = gain / std::sqrt(static_cast<float>(inputs))}),
            Backend::parameter(parameters, name + ".bias", 1, outputs, {.mean = bias})};
  }

  typename Backend::Weights weights_;
};

/// The residual block of a TCN: RMSNorm, a pointwise convolution that widens, a dilated depthwise convolution
/// of three taps, a ReGLU gate, and a pointwise convolution that narrows. It looks `dilation` steps each way.
/// Its norm is per step, so a result does not depend on where a chunk ends.
template <class Backend>
class TemporalBlock {
 public:
  using Tensor = typename Backend::Tensor;

  TemporalBlock(typename Backend::Parameters& parameters, const std::string& name, int channels, int hidden,
                int dilation)
      : widen_(parameters, name + ".widen", channels, 2 * hidden),
        taps_(
            Backend::parameter(parameters, name + ".taps", 3, 2 * hidden, {.mean = 0.2F, .deviation = 0.5F})),
        narrow_(parameters, name + ".narrow", hidden, channels, 0.3F),
        dilation_(dilation) {}

  // NOLINTNEXTLINE(performance-unnecessary-value-param): `EigenBackend` works in place
  Tensor operator()(Tensor steps) const {
    return Backend::temporal_block(std::move(steps), widen_.weights(), taps_, dilation_, narrow_.weights());
  }

 private:
  Linear<Backend> widen_;
  Tensor taps_;
  Linear<Backend> narrow_;
  int dilation_;
};

/// The width of each head of a `TransformerLayer`.
inline constexpr int kHeadWidth = 64;

/// A pre-norm Transformer layer: multi-head self-attention, then a feed-forward network with a GELU. Its
/// norms are RMSNorm.
template <class Backend>
class TransformerLayer {
 public:
  using Tensor = typename Backend::Tensor;

  TransformerLayer(typename Backend::Parameters& parameters, const std::string& name, int channels)
      : project_(parameters, name + ".project", channels, 3 * channels),
        gather_(parameters, name + ".gather", channels, channels, 0.3F),
        widen_(parameters, name + ".widen", channels, 4 * channels),
        narrow_(parameters, name + ".narrow", 4 * channels, channels, 0.3F) {}

  Tensor operator()(Tensor steps) const {
    const Tensor attended = Backend::self_attention(project_.of_normalized(steps));
    steps = gather_.added_to(std::move(steps), attended);
    const Tensor hidden = Backend::gelu(widen_.of_normalized(steps));
    return narrow_.added_to(std::move(steps), hidden);
  }

 private:
  Linear<Backend> project_;
  Linear<Backend> gather_;
  Linear<Backend> widen_;
  Linear<Backend> narrow_;
};

/// A residual block around a minGRU: each channel averages a value at a rate that the input sets, and a gate
/// reads it out. After Feng et al., "Were RNNs All We Needed?". No product waits for the last step, so steps
/// go in batches.
template <class Backend>
class RecurrentBlock {
 public:
  using Tensor = typename Backend::Tensor;

  RecurrentBlock(typename Backend::Parameters& parameters, const std::string& name, int channels)
      : value_(parameters, name + ".value", channels, channels),
        rate_(parameters, name + ".rate", channels, channels, 1.5F, -1),
        gate_(parameters, name + ".gate", channels, channels, 1, 0.3F),
        output_(parameters, name + ".output", channels, channels, 0.5F) {}

  Tensor operator()(const Tensor& steps, typename Backend::State& state) const {
    const Tensor memory =
        Backend::recurrence(value_.of_normalized(steps), Backend::sigmoid(rate_.of_normalized(steps)), state);
    return output_.added_to(steps, Backend::multiply(Backend::relu(gate_.of_normalized(steps)), memory));
  }

 private:
  Linear<Backend> value_;
  Linear<Backend> rate_;
  Linear<Backend> gate_;
  Linear<Backend> output_;
};

}  // namespace earshot::nn
