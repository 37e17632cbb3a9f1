#pragma once

#include <vector>

#include "core/arrays.hpp"
#include "core/simd/kernels.hpp"

namespace earshot::diarize {

/// One frame's vectors: a column for each bin, and rows for the microphones' real parts, then their imaginary
/// parts. As the feature vectors z, a column has length 1, or 0 in digital silence.
using Features = Matrix;

/// A value for each bin.
using ByBin = Eigen::Array<float, 1, Eigen::Dynamic>;

/// The power that digital silence is given, so that it can divide.
inline constexpr float kSilentPower = 1e-30F;

/// One microphone's real or imaginary parts in `Features`.
template <class Vectors>
auto real_row(Vectors& vectors, Eigen::Index microphone) {
  return vectors.row(microphone).array();
}
template <class Vectors>
auto imaginary_row(Vectors& vectors, Eigen::Index microphone) {
  return vectors.row(vectors.rows() / 2 + microphone).array();
}

/// Each vector's squared length.
ByBin powers(const Features& vectors);
/// Gives each vector a length of 1, and returns their `powers`.
ByBin normalise(Features& vectors);

/// Each bin's uᴴz, for a unit vector u.
struct Projection {
  ByBin real;
  ByBin imaginary;

  Projection(const Features& unit, const Features& vectors);

  [[nodiscard]] ByBin power() const { return real.square() + imaginary.square(); }
  /// Takes this much of `unit` from `vectors`.
  void subtract(const Features& unit, Features& vectors) const;
};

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
  [[nodiscard]] std::vector<Observation> apply(const std::vector<Features>& frames) const;
};

}  // namespace earshot::diarize
