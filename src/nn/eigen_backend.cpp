#include "nn/eigen_backend.hpp"

#include <cstring>

namespace earshot::nn {

void gated_convolution(const Eigen::Ref<const Matrix>& input, const Eigen::Ref<const Matrix>& taps,
                       int dilation, Eigen::Ref<Matrix> output) {
  const Eigen::RowVectorXf zeros = Eigen::RowVectorXf::Zero(input.cols());
  const Eigen::Index half = output.cols();
  for (Eigen::Index step = 0; step < input.rows(); ++step) {
    const FilteredStep filtered(input, taps, dilation, step, zeros);
    float* gated = output.row(step).data();
#pragma omp simd
    for (Eigen::Index channel = 0; channel < half; ++channel) {
      const float gate = filtered[channel];
      gated[channel] = (gate > 0 ? gate : 0) * filtered[half + channel];
    }
  }
}

template <class Rows>
Rows CausalBackend<Rows>::linear(const Rows& input, const Weights& weights) {
  Rows output(input.rows(), weights.outputs());
  weights.apply(as_span(input), as_span(output));
  return output;
}

template <class Rows>
Rows CausalBackend<Rows>::relu(Rows input) {
  input = input.cwiseMax(0.F);
  return input;
}

template <class Rows>
Rows CausalBackend<Rows>::sigmoid(Rows input) {
  input = input.array().logistic();
  return input;
}

template <class Rows>
Rows CausalBackend<Rows>::add(Rows left, const Rows& right) {
  if (left.rows() == right.rows()) {
    left += right;
  } else {
    for (auto row : left.rowwise()) row += right.row(0);
  }
  return left;
}

template <class Rows>
Rows CausalBackend<Rows>::multiply(Rows left, const Rows& right) {
  if (left.rows() == right.rows()) {
    left.array() *= right.array();
  } else {
    for (auto row : left.rowwise()) row.array() *= right.row(0).array();
  }
  return left;
}

template <class Rows>
Rows CausalBackend<Rows>::normalize(Rows input) {
  for (auto row : input.rowwise()) row *= 1 / std::sqrt(row.array().square().mean() + kVarianceFloor);
  return input;
}

template <class Rows>
Rows CausalBackend<Rows>::follow(Rows values, const Rows& rates, State& state) {
  if (state.size() == 0) state.setZero(values.cols());
  for (Eigen::Index step = 0; step < values.rows(); ++step) {
    values.row(step) = state += rates.row(step).cwiseProduct(values.row(step) - state);
  }
  return values;
}

template struct CausalBackend<Matrix>;
template struct CausalBackend<StreamBackend::Tensor>;

Matrix EigenBackend::tanh(Matrix input) {
  input = input.array().tanh();
  return input;
}

Matrix EigenBackend::join(const Matrix& left, const Matrix& right) {
  Matrix output(left.rows(), left.cols() + right.cols());
  output << left, right;
  return output;
}

Matrix EigenBackend::subtract(const Matrix& left, const Matrix& right) { return left - right; }

Matrix EigenBackend::channels(const Matrix& input, int first, int count) {
  Matrix output(input.rows(), count);
  for (Eigen::Index step = 0; step < input.rows(); ++step)
    std::memcpy(&output(step, 0), &input(step, first), count * sizeof(float));
  return output;
}

Matrix EigenBackend::gated_convolution(const Matrix& input, const Matrix& taps, int dilation) {
  Matrix output(input.rows(), input.cols() / 2);
  nn::gated_convolution(input, taps, dilation, output);
  return output;
}

Matrix EigenBackend::softmax_over_time(Matrix scores) {
  scores = (scores.array() - scores.maxCoeff()).exp();
  return scores / scores.sum();
}

Matrix EigenBackend::statistics(const Matrix& input) {
  return statistics(input, Matrix::Constant(input.rows(), 1, 1 / static_cast<float>(input.rows())));
}

Matrix EigenBackend::statistics(const Matrix& input, const Matrix& weights) {
  const Matrix mean = weights.transpose() * input;
  const Matrix mean_square = weights.transpose() * input.cwiseAbs2();
  return join(mean, (mean_square - mean.cwiseAbs2()).cwiseMax(kVarianceFloor).cwiseSqrt());
}

Matrix EigenBackend::overlap_add(const Matrix& frames, int stride) {
  Matrix output = Matrix::Zero(frames.rows(), stride);
  for (Eigen::Index shift = 0; shift < std::min(frames.cols() / stride, frames.rows()); ++shift) {
    output.bottomRows(frames.rows() - shift) +=
        frames.block(0, shift * stride, frames.rows() - shift, stride);
  }
  return output;
}

}  // namespace earshot::nn
