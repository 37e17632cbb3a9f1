#pragma once

#include "diarize/features/features.hpp"

namespace earshot::diarize {

/// For each bin, a weighted sum of z zᴴ: a spatial covariance.
class Covariances {
 public:
  Covariances(Eigen::Index microphones, Eigen::Index bins);

  void add(const Features& vectors, const ByBin& weights);
  void scale(const ByBin& factors);
  Covariances& operator+=(const Covariances& other);

  [[nodiscard]] Eigen::Index microphones() const { return microphones_; }
  [[nodiscard]] ByBin trace() const;
  /// Each bin's matrix times its vector.
  [[nodiscard]] Features times(const Features& vectors) const;
  [[nodiscard]] Eigen::MatrixXcf at(Eigen::Index bin) const;
  /// A row for each entry of the matrix: real parts on and below the diagonal, and imaginary parts above it.
  [[nodiscard]] const Matrix& entries() const { return entries_; }

 private:
  Eigen::Index microphones_;
  Matrix entries_;
};

}  // namespace earshot::diarize
