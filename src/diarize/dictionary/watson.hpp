#pragma once

#include "core/simd/kernels.hpp"
#include "diarize/features/features.hpp"

namespace earshot::diarize {

/// One frame's q: a row for each bin and a column for each class, as ratios to the uniform density. The last
/// class is that density itself, for diffuse noise.
using Likelihoods = Eigen::MatrixXf;

/// A complex Watson distribution for each bin.
struct Watson {
  Features centroids;
  Eigen::RowVectorXf concentrations;
};

/// The logarithm of the complex Watson density's ratio to the uniform one is κ |aᴴz|² less this.
double watson_log_normaliser(int microphones, double concentration);

/// The greatest concentration κ. With more, a likelihood could overflow, and a talker could not move at all.
constexpr float max_concentration(Eigen::Index microphones) {
  return static_cast<float>(3 * microphones + 20);
}

/// Evaluates the classes of a dictionary (Ito et al., eq. 2).
class WatsonTable {
 public:
  explicit WatsonTable(const std::vector<Watson>& classes, Isa isa = best_isa());

  [[nodiscard]] Likelihoods evaluate(const Features& features) const;

 private:
  Isa isa_;
  Eigen::Index classes_;
  /// As `WatsonFrame` describes them. In fixed point, so that the table stays in the cache.
  Eigen::ArrayXXi entries_;
};

}  // namespace earshot::diarize
