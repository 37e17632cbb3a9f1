#pragma once

#include <vector>

#include "core/arrays.hpp"
#include "core/simd/kernels.hpp"

namespace earshot::diarize {

/// One frame's vectors: a column for each bin, and rows for the microphones' real parts, then their imaginary
/// parts. As the feature vectors z, a column has length 1, or 0 in digital silence.
using Features = Matrix;

/// One column of `Features` as a complex vector.
Eigen::VectorXcf vector_at(const Features& features, Eigen::Index bin);

struct Observation {
  Features features;         ///< Ito et al., eq. 1, of the whitened vectors.
  Eigen::RowVectorXf power;  ///< Of each whitened vector.
};

/// For each bin, a lower triangular matrix that makes the noise white. Noise and late reverberation are then
/// spread evenly over the unit sphere, as the dictionary's noise class assumes, at low frequencies too.
struct Whitening {
  Matrix real;       ///< Each bin's matrix, flattened by rows into a column.
  Matrix imaginary;  ///< Empty if it is zero.

  /// From each bin's covariance of the noise.
  static Whitening of(const std::vector<Eigen::MatrixXcf>& covariances);

  [[nodiscard]] Observation apply(const Features& observed, Isa isa = best_isa()) const;
};

}  // namespace earshot::diarize
