#include "diarize/features/covariances.hpp"

namespace earshot::diarize {

Covariances::Covariances(Eigen::Index microphones, Eigen::Index bins)
    : microphones_(microphones), entries_(Matrix::Zero(microphones * microphones, bins)) {}

void Covariances::add(const Features& vectors, const ByBin& weights) {
  const Eigen::Index bins = entries_.cols();
  const float* weight = weights.data();
  for (Eigen::Index row = 0; row < microphones_; ++row) {
    const float* real = &vectors(row, 0);
    const float* imaginary = &vectors(microphones_ + row, 0);
    entries_.row(row * (microphones_ + 1)).array() +=
        weights * (real_row(vectors, row).square() + imaginary_row(vectors, row).square());
    for (Eigen::Index other = 0; other < row; ++other) {
      const float* other_real = &vectors(other, 0);
      const float* other_imaginary = &vectors(microphones_ + other, 0);
      float* lower = &entries_(row * microphones_ + other, 0);
      float* upper = &entries_(other * microphones_ + row, 0);
#pragma omp simd simdlen(16)
      for (Eigen::Index bin = 0; bin < bins; ++bin) {
        lower[bin] += weight[bin] * (real[bin] * other_real[bin] + imaginary[bin] * other_imaginary[bin]);
        upper[bin] += weight[bin] * (imaginary[bin] * other_real[bin] - real[bin] * other_imaginary[bin]);
      }
    }
  }
}

void Covariances::scale(const ByBin& factors) {
  for (auto entry : entries_.rowwise()) entry.array() *= factors;
}

Covariances& Covariances::operator+=(const Covariances& other) {
  entries_ += other.entries_;
  return *this;
}

ByBin Covariances::trace() const {
  ByBin sum = ByBin::Zero(entries_.cols());
  for (Eigen::Index row = 0; row < microphones_; ++row) sum += entries_.row(row * (microphones_ + 1)).array();
  return sum;
}

Features Covariances::times(const Features& vectors) const {
  Features product = Features::Zero(vectors.rows(), vectors.cols());
  for (Eigen::Index row = 0; row < microphones_; ++row) {
    for (Eigen::Index column = 0; column < microphones_; ++column) {
      const auto [low, high] = std::minmax(row, column);
      const auto real = entries_.row(high * microphones_ + low).array();
      const float sign = row == column ? 0.F : (row > column ? 1.F : -1.F);
      const auto imaginary = sign * entries_.row(low * microphones_ + high).array();
      real_row(product, row) += real * real_row(vectors, column) - imaginary * imaginary_row(vectors, column);
      imaginary_row(product, row) +=
          real * imaginary_row(vectors, column) + imaginary * real_row(vectors, column);
    }
  }
  return product;
}

Eigen::MatrixXcf Covariances::at(Eigen::Index bin) const {
  Eigen::MatrixXcf matrix(microphones_, microphones_);
  for (Eigen::Index row = 0; row < microphones_; ++row) {
    for (Eigen::Index other = 0; other <= row; ++other) {
      matrix(row, other) = {entries_(row * microphones_ + other, bin),
                            other == row ? 0 : entries_(other * microphones_ + row, bin)};
      matrix(other, row) = std::conj(matrix(row, other));
    }
  }
  return matrix;
}

}  // namespace earshot::diarize
