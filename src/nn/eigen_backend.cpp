#include "nn/eigen_backend.hpp"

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

Matrix EigenBackend::linear(const Matrix& input, const Matrix& weight, const Matrix& bias) {
  Matrix output(input.rows(), weight.cols());
  output.rowwise() = bias.row(0);
  output.noalias() += input * weight;
  return output;
}

Matrix EigenBackend::relu(Matrix input) {
  input = input.cwiseMax(0.F);
  return input;
}

Matrix EigenBackend::sigmoid(Matrix input) {
  input = input.array().logistic();
  return input;
}

Matrix EigenBackend::tanh(Matrix input) {
  input = input.array().tanh();
  return input;
}

Matrix EigenBackend::add(Matrix left, const Matrix& right) {
  for (Eigen::Index step = 0; step < left.rows(); ++step) left.row(step) += right.row(step % right.rows());
  return left;
}

Matrix EigenBackend::multiply(Matrix left, const Matrix& right) {
  for (Eigen::Index step = 0; step < left.rows(); ++step) {
    left.row(step).array() *= right.row(step % right.rows()).array();
  }
  return left;
}

Matrix EigenBackend::join(const Matrix& left, const Matrix& right) {
  Matrix output(left.rows(), left.cols() + right.cols());
  output << left, right;
  return output;
}

Matrix EigenBackend::first_channels(const Matrix& input, int count) { return input.leftCols(count); }

Matrix EigenBackend::normalize(Matrix input) {
  for (auto row : input.rowwise()) row *= 1 / std::sqrt(row.array().square().mean() + kVarianceFloor);
  return input;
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
