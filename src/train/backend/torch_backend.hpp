#pragma once

#include "train/backend/parameters.hpp"

namespace earshot::train {

/// The operations of `nn::EigenBackend`, with gradients, on tensors of examples by steps by channels.
struct TorchBackend {
  using Tensor = at::Tensor;
  struct Weights {
    at::Tensor weight;
    at::Tensor bias;
  };
  using Parameters = train::Parameters;
  /// Every example starts a stream.
  struct State {};

  static Tensor parameter(Parameters& parameters, const std::string& name, int rows, int columns,
                          nn::Init init) {
    return parameters.declare(name, rows, columns, init);
  }

  static Tensor linear(const Tensor& input, const Weights& weights);
  static Tensor normalized_linear(const Tensor& input, const Weights& weights) {
    return linear(normalize(input), weights);
  }
  static Tensor add_linear(const Tensor& sums, const Tensor& input, const Weights& weights) {
    return add(sums, linear(input, weights));
  }
  static Tensor relu(const Tensor& input) { return input.relu(); }
  static Tensor sigmoid(const Tensor& input) { return input.sigmoid(); }
  static Tensor tanh(const Tensor& input) { return input.tanh(); }
  static Tensor gelu(const Tensor& input);
  static Tensor centre(const Tensor& input) { return input.sub(input.mean(2, true)); }
  static Tensor add_positions(const Tensor& input, const Tensor& positions) {
    return input.add(positions.narrow(0, 0, input.size(1)));
  }
  static Tensor unfold(const Tensor& input, nn::Taps taps);
  static Tensor mean_of_pairs(const Tensor& input);
  static Tensor self_attention(const Tensor& projected);
  static Tensor add(const Tensor& left, const Tensor& right) { return left.add(right); }
  static Tensor scale(const Tensor& input, float factor) { return input.mul(factor); }
  static Tensor subtract(const Tensor& left, const Tensor& right) { return left.sub(right); }
  static Tensor multiply(const Tensor& left, const Tensor& right) { return left.mul(right); }
  static Tensor join(const Tensor& left, const Tensor& right);
  static Tensor channels(const Tensor& input, int first, int count) { return input.narrow(2, first, count); }
  static Tensor reshape(const Tensor& input, int channels) {
    return input.reshape({input.size(0), -1, channels});
  }
  static Tensor normalize(const Tensor& input);
  static Tensor recurrence(const Tensor& values, const Tensor& rates, State& state);
  static Tensor gated_convolution(const Tensor& input, const Tensor& taps, int dilation);
  static Tensor temporal_block(const Tensor& steps, const Weights& widen, const Tensor& taps, int dilation,
                               const Weights& narrow);
  static Tensor softmax_over_time(const Tensor& scores) { return scores.softmax(1); }
  static Tensor statistics(const Tensor& input);
  static Tensor statistics(const Tensor& input, const Tensor& weights);
  static Tensor overlap_add(const Tensor& frames, int stride);
};

// These three from LibTorch's own operations, for where neither `fused_operations.hpp` nor
// `cuda_operations.hpp` serves.
at::Tensor unfused_normalize(const at::Tensor& input);
at::Tensor unfused_recurrence(const at::Tensor& values, const at::Tensor& rates);
at::Tensor unfused_gated_convolution(const at::Tensor& input, const at::Tensor& taps, int dilation);

}  // namespace earshot::train
