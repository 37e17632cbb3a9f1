#pragma once

#include <Eigen/Core>
#include <string>
#include <string_view>

namespace earshot::enhance {

/// The log mean power of R′, and the log share of it that the three best pitches explain.
using VoicingFeatures = Eigen::Vector2f;

/// A mixture of Gaussians over `VoicingFeatures`.
struct GaussianMixture {
  static constexpr int kComponents = 6;
  using Shares = Eigen::Array<float, kComponents, 1>;

  /// One row a component: its weight, its two means, its two variances and their covariance.
  Eigen::Array<float, kComponents, 6> components;

  /// Each component's weight times its density.
  [[nodiscard]] Shares densities(const VoicingFeatures& features) const;
};

/// What the pitch tracker has learned from speech.
struct PitchModel {
  Eigen::ArrayXf speech_spectrum;  ///< The long-term average of eq. 7, on PEFAC's axis.
  GaussianMixture voiced;
  GaussianMixture unvoiced;

  static const PitchModel& built_in();
  static PitchModel parse(std::string_view bytes);
  [[nodiscard]] std::string serialize() const;

  /// Krawczyk et al., eq. 10, with equal priors.
  [[nodiscard]] float voicing(const VoicingFeatures& features) const;
};

}  // namespace earshot::enhance
