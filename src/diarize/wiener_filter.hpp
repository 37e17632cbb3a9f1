#pragma once

#include <Eigen/Core>
#include <vector>

namespace earshot::diarize {

/// One frame: a row for each bin, and a column for each microphone.
using Vectors = Eigen::ArrayXXcf;

/// Each bin's weighted mean of x xᴴ.
class Covariance {
 public:
  Covariance(Eigen::Index bins, Eigen::Index microphones)
      : microphones_(microphones), sums_(Eigen::ArrayXXcf::Zero(bins, microphones * (microphones + 1) / 2)) {}

  void add(const Vectors& frame, float weight);
  [[nodiscard]] Eigen::MatrixXcf at(Eigen::Index bin) const;
  [[nodiscard]] Eigen::Index bins() const { return sums_.rows(); }

 private:
  Eigen::Index microphones_;
  Eigen::ArrayXXcf sums_;  ///< The lower triangle, by rows.
  float weight_ = 1e-6F;
};

/// A multichannel Wiener filter for one talker among others, which follows their powers in each bin and
/// frame: the model of Duong et al., "Under-determined reverberant audio source separation using a full-rank
/// spatial covariance model". It works in the basis that makes the target's and the others' covariances
/// diagonal, so it inverts nothing.
class WienerFilter {
 public:
  /// The talkers' covariances include the noise's.
  WienerFilter(const Covariance& target, const std::vector<const Covariance*>& others,
               const Covariance& noise);

  /// The target as the first microphone has it.
  [[nodiscard]] Eigen::ArrayXcf apply(const Vectors& frame) const;

 private:
  Eigen::ArrayXXcf to_basis_;  ///< Each bin's matrix, flattened by rows.
  Eigen::ArrayXXcf to_reference_;
  /// The diagonals of the target, the noise, and the others if there are any.
  std::vector<Eigen::ArrayXXf> diagonals_;
};

}  // namespace earshot::diarize
