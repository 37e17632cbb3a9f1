#pragma once

#include "diarize/dictionary/watson.hpp"

namespace earshot::diarize {

/// Runs EM on the weights of a mixture for one frame, from a likelihood for each bin (row) and component
/// (column). These are eqs. 5 and 6 of Ito et al. when the components are directions, and 12 and 13 when they
/// are sources.
void fit_weights(const Eigen::MatrixXf& likelihoods, int iterations, Eigen::VectorXf& weights,
                 Isa isa = best_isa());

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

  /// Before a frame is learned from, sets the α of all speakers to zero but that of a clear leader. Each
  /// speaker then learns the directions of their own echoes, even from another's seat, and the noise learns
  /// what is left of it.
  void keep_leader();

  /// The mean over the bins of γ, for each class and source, in the frame that `presence` last saw.
  [[nodiscard]] Eigen::MatrixXf counts(const Likelihoods& likelihoods) const;
  /// Batch EM: eq. 14, from the sum of frames' `counts`.
  void maximise(const Eigen::MatrixXf& sums);
  /// Online EM: eqs. 16 and 17 for the frame that `presence` last saw.
  void adapt(const Likelihoods& likelihoods, float forgetting);

  /// Eq. 11 with the last frame's α, for `likelihoods` of any of its bins: a column for each source.
  [[nodiscard]] Eigen::MatrixXf masks(const Likelihoods& likelihoods) const;

  /// β: a column over the classes for each source.
  [[nodiscard]] const Eigen::MatrixXf& direction_probabilities() const { return beta_; }

 private:
  Eigen::MatrixXf beta_;
  Eigen::VectorXf presence_;
};

}  // namespace earshot::diarize
