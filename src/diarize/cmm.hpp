#pragma once

#include "diarize/watson.hpp"

namespace earshot::diarize {

/// Fits the weights of a mixture to one frame, from a likelihood for each bin (row) and component (column).
/// These are eqs. 5 and 6 of Ito et al. when the components are directions, and 12 and 13 when they are
/// sources.
class MixtureWeights {
 public:
  /// Runs EM on `weights`.
  void fit(const Eigen::MatrixXf& likelihoods, int iterations, Eigen::VectorXf& weights);

 private:
  Eigen::VectorXf inverse_evidence_;
  Eigen::VectorXf growth_;
};

/// Where EM over this many classes, with the diffuse one, starts when nothing is known.
Eigen::VectorXf mostly_diffuse(Eigen::Index classes);

/// The categorical mixture model (Ito et al., section 3). Source 0 is the noise.
class Cmm {
 public:
  /// `classes` counts the diffuse one too.
  explicit Cmm(Eigen::Index classes);

  /// Adds a source whose direction probabilities start in these proportions. Those that are zero stay so.
  void add_speaker(const Eigen::VectorXf& start);
  /// Adds to the noise's direction probabilities.
  void expect_noise(const Eigen::VectorXf& more);

  /// α: the share of the frame's bins that each source holds. Valid until the next call.
  const Eigen::VectorXf& presence(const Likelihoods& likelihoods);

  /// Batch EM: adds the frame that `presence` last saw to the sums of eq. 14.
  void accumulate(const Likelihoods& likelihoods);
  /// Batch EM: eq. 14, which also clears the sums.
  void maximise();
  /// Online EM: eqs. 16 and 17 for the frame that `presence` last saw.
  void adapt(const Likelihoods& likelihoods, float forgetting);

  /// Eq. 11 with the last frame's α, for `likelihoods` of any of its bins: a column for each source.
  [[nodiscard]] Eigen::MatrixXf masks(const Likelihoods& likelihoods) const;

  /// β: a column over the classes for each source.
  [[nodiscard]] const Eigen::MatrixXf& direction_probabilities() const { return beta_; }

 private:
  /// Fills `counts_` with the frame's mean of γ over the bins, without forming γ.
  void count(const Likelihoods& likelihoods);

  Eigen::MatrixXf beta_;
  Eigen::MatrixXf sums_;
  Eigen::MatrixXf counts_;
  Eigen::MatrixXf source_likelihoods_;
  MixtureWeights weights_;
  Eigen::VectorXf presence_;
};

}  // namespace earshot::diarize
