#pragma once

#include <Eigen/Core>
#include <vector>

namespace earshot::enhance {

/// The MMSE estimators of compressed speech amplitudes under a χ prior, with and without the clean phase.
///
/// With G = ξ / (μ + ξ), both amplitudes are sqrt(G σ²) times a function of one variable, which is tabulated.
class AmplitudeEstimator {
 public:
  /// `shape` is the prior's μ, from 0.5 on; `compression` is β.
  AmplitudeEstimator(double shape, double compression);

  /// Breithaupt et al., for each `root_snr` = sqrt(G ζ).
  void phase_blind(const Eigen::ArrayXf& root_snr, Eigen::ArrayXf& factor) const;

  /// Krawczyk et al., eq. 11, for each `along_speech` = sqrt(G ζ) cos Δφ, which is −ν / √2.
  void phase_sensitive(const Eigen::ArrayXf& along_speech, Eigen::ArrayXf& factor) const;

 private:
  std::vector<float> blind_;
  std::vector<float> sensitive_;
  // Past the tables, a factor is x + bend / x, and against the speech's phase, scale / (|x| + bend / |x|).
  float blind_bend_;
  float along_bend_;
  float against_bend_;
  float against_scale_;
};

}  // namespace earshot::enhance
