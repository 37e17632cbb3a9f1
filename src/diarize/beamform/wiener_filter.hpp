#pragma once

#include "diarize/features/features.hpp"

namespace earshot::diarize {

/// Each bin's weighted mean of x xᴴ.
class Covariance {
 public:
  Covariance(Eigen::Index bins, Eigen::Index microphones)
      : microphones_(microphones), sums_(Matrix::Zero(microphones * microphones, bins)) {}

  /// The frame may have more bins.
  void add(const Features& frame, float weight);
  [[nodiscard]] Eigen::MatrixXcf at(Eigen::Index bin) const;
  [[nodiscard]] Eigen::Index bins() const { return sums_.cols(); }

 private:
  Eigen::Index microphones_;
  /// A row for each entry of the lower triangle: real parts in their places, and imaginary parts in the
  /// mirrored ones.
  Matrix sums_;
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
  [[nodiscard]] Eigen::ArrayXcf apply(const Features& frame) const;

 private:
  /// The parts are kept apart, so that arithmetic on a column needs no shuffling.
  struct Parts {
    Eigen::ArrayXXf real;
    Eigen::ArrayXXf imaginary;
  };

  Parts to_basis_;  ///< Each bin's matrix, flattened by rows.
  Parts to_reference_;
  /// The diagonals of the target, the noise, and the others if there are any.
  std::vector<Eigen::ArrayXXf> diagonals_;
};

}  // namespace earshot::diarize
