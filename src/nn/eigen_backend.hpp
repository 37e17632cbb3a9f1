#pragma once

#include "core/arrays.hpp"
#include "nn/layers.hpp"
#include "nn/weight_file.hpp"

namespace earshot::nn {

/// The layer operations, for inference. A tensor has a row for each time step and a column for each channel.
struct EigenBackend {
  using Tensor = Matrix;
  using Parameters = WeightFile;

  static Tensor parameter(Parameters& file, const std::string& name, int rows, int columns, Init /*unused*/) {
    return file.take(name, rows, columns);
  }

  static Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias);
  static Tensor relu(Tensor input);
  static Tensor sigmoid(Tensor input);
  static Tensor tanh(Tensor input);
  /// In these two, a `right` of one row is repeated over time.
  static Tensor add(Tensor left, const Tensor& right);
  static Tensor multiply(Tensor left, const Tensor& right);
  /// Side by side, along the channels.
  static Tensor join(const Tensor& left, const Tensor& right);
  static Tensor first_channels(const Tensor& input, int count);
  /// Scales each step to a mean square of 1.
  static Tensor normalize(Tensor input);
  /// Filters each channel with its column of `taps`, at `dilation` steps before, now and after.
  /// Then the first half of the channels, rectified, multiplies the second half.
  static Tensor gated_convolution(const Tensor& input, const Tensor& taps, int dilation);
  /// Turns a column of scores into weights that sum to 1.
  static Tensor softmax_over_time(Tensor scores);
  /// One row: each channel's mean, then its standard deviation, under even or given weights.
  static Tensor statistics(const Tensor& input);
  static Tensor statistics(const Tensor& input, const Tensor& weights);
  /// Takes each row for samples that start `stride` after the last row's, and sums them into rows of
  /// `stride`.
  static Tensor overlap_add(const Tensor& frames, int stride);
};

/// Row `step` of the filtering in `gated_convolution`. The trainer's backward pass needs it too.
void convolve_step(const Eigen::Ref<const Matrix>& input, const Eigen::Ref<const Matrix>& taps, int dilation,
                   Eigen::Index step, Eigen::RowVectorXf& filtered);

/// `EigenBackend::gated_convolution`, in the caller's memory.
void gated_convolution(const Eigen::Ref<const Matrix>& input, const Eigen::Ref<const Matrix>& taps,
                       int dilation, Eigen::Ref<Matrix> output);

}  // namespace earshot::nn
