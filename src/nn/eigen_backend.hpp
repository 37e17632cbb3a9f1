#pragma once

#include "core/arrays.hpp"
#include "core/simd/fast_math.hpp"
#include "nn/layers.hpp"
#include "nn/packed_linear.hpp"
#include "nn/stream_tensor.hpp"
#include "nn/weight_file.hpp"

namespace earshot::nn {

/// The layer operations that a causal network needs, for inference. A tensor has a row for each time step and
/// a column for each channel.
template <class Rows>
struct CausalBackend {
  using Tensor = Rows;
  using Weights = PackedLinear;
  using Parameters = WeightFile;
  /// What `recurrence` carries from call to call. It starts empty.
  using State = Eigen::Matrix<float, 1, Eigen::Dynamic, Eigen::RowMajor, 1, Rows::MaxColsAtCompileTime>;

  static Matrix parameter(Parameters& file, const std::string& name, int rows, int columns, Init /*unused*/) {
    return file.take(name, rows, columns);
  }

  static Tensor linear(const Tensor& input, const Weights& weights);
  /// `linear` of `normalize`, and `add` of `linear`, each in one pass.
  static Tensor normalized_linear(const Tensor& input, const Weights& weights);
  static Tensor add_linear(Tensor sums, const Tensor& input, const Weights& weights);
  static Tensor relu(Tensor input);
  static Tensor sigmoid(Tensor input);
  /// In these two, a `right` of one row is repeated over time.
  static Tensor add(Tensor left, const Tensor& right);
  static Tensor multiply(Tensor left, const Tensor& right);
  /// RMSNorm, with no learned gain: scales each step to a mean square of 1.
  static Tensor normalize(Tensor input);
  /// The recurrence of a minGRU: at each step the state, which starts at zero, moves toward `values` by
  /// `rates`.
  static Tensor recurrence(Tensor values, const Tensor& rates, State& state);
};

/// For an audio path: it allocates nothing, and needs little stack.
using StreamBackend = CausalBackend<StreamTensor>;

inline constexpr float kGeluSlope = 1.5957691F;
inline constexpr float kGeluCubic = 0.044715F * kGeluSlope;
/// GELU, in its tanh form, is its input times this.
[[gnu::always_inline]] inline float gelu_gate(float input) {
  return fast_logistic(input * (kGeluSlope + kGeluCubic * input * input));
}

/// All layer operations, on tensors of any size.
struct EigenBackend : CausalBackend<Matrix> {
  static Tensor tanh(Tensor input);
  /// In its tanh form.
  static Tensor gelu(Tensor input);
  /// Takes from each step the mean of its channels.
  static Tensor centre(Tensor input);
  /// Adds to each step the row of `positions` that has its number.
  static Tensor add_positions(Tensor input, const Tensor& positions);
  /// For each output of a convolution, the steps that it reads, side by side. A `linear` of it convolves.
  static Tensor unfold(const Tensor& input, Taps taps);
  /// The mean of each two steps. An odd last one is dropped.
  static Tensor mean_of_pairs(const Tensor& input);
  /// Scaled dot-product attention in heads of `kHeadWidth`, from queries, keys and values side by side.
  static Tensor self_attention(const Tensor& projected);
  static Tensor scale(const Tensor& input, float factor) { return input * factor; }
  static Tensor subtract(const Tensor& left, const Tensor& right);
  /// Side by side, along the channels.
  static Tensor join(const Tensor& left, const Tensor& right);
  static Tensor channels(const Tensor& input, int first, int count);
  /// The same values in the same order, in steps of another number of channels.
  static Tensor reshape(Tensor input, int channels);
  /// Adds to `steps` the `narrow` product of a gated filter of their normalised `widen` product. That filters
  /// each channel with its column of `taps`, at `dilation` steps before, now and after. Then the first half
  /// of the channels, rectified, multiplies the second half.
  static Tensor temporal_block(Tensor steps, const Weights& widen, const Tensor& taps, int dilation,
                               const Weights& narrow);
  /// Turns each row of logits into probabilities.
  static Tensor softmax(Tensor logits);
  /// Turns a column of scores into weights that sum to 1.
  static Tensor softmax_over_time(Tensor scores);
  /// One row: each channel's mean, then its standard deviation, under even or given weights.
  static Tensor statistics(const Tensor& input);
  static Tensor statistics(const Tensor& input, const Tensor& weights);
  /// Takes each row for samples that start `stride` after the last row's, and sums them into rows of
  /// `stride`.
  static Tensor overlap_add(const Tensor& frames, int stride);
};

/// `Backend` with `Factors::kCoarse`: for networks whose results are masks, which an error of 1% does not
/// harm.
template <class Backend>
struct Coarse : Backend {
  struct Weights : PackedLinear {
    Weights(const Matrix& weight, const Matrix& bias) : PackedLinear(weight, bias, Factors::kCoarse) {}
  };
};

}  // namespace earshot::nn
