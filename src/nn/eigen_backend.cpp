#include "nn/eigen_backend.hpp"

#include "nn/matrix_product.hpp"

namespace earshot::nn {

void convolve_step(const Eigen::Ref<const Matrix>& input, const Eigen::Ref<const Matrix>& taps, int dilation,
                   Eigen::Index step, Eigen::RowVectorXf& filtered) {
  filtered = input.row(step).cwiseProduct(taps.row(1));
  if (step >= dilation) filtered += input.row(step - dilation).cwiseProduct(taps.row(0));
  if (step + dilation < input.rows()) filtered += input.row(step + dilation).cwiseProduct(taps.row(2));
}

void gated_convolution(const Eigen::Ref<const Matrix>& input, const Eigen::Ref<const Matrix>& taps,
                       int dilation, Eigen::Ref<Matrix> output) {
  Eigen::RowVectorXf filtered(input.cols());
  for (Eigen::Index step = 0; step < input.rows(); ++step) {
    convolve_step(input, taps, dilation, step, filtered);
    output.row(step) = filtered.head(output.cols()).cwiseMax(0.F).cwiseProduct(filtered.tail(output.cols()));
  }
}

template <class Rows>
Rows CausalBackend<Rows>::linear(const Rows& input, const Matrix& weight, const Matrix& bias) {
  Rows output(input.rows(), weight.cols());
  multiply_and_add(input, weight, bias, output);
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
  for (Eigen::Index step = 0; step < left.rows(); ++step)
    left.row(step) += right.row(right.rows() == 1 ? 0 : step);
  return left;
}

template <class Rows>
Rows CausalBackend<Rows>::multiply(Rows left, const Rows& right) {
  for (Eigen::Index step = 0; step < left.rows(); ++step) {
    left.row(step).array() *= right.row(right.rows() == 1 ? 0 : step).array();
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
  return input.middleCols(first, count);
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
