#include "diarize/cmm.hpp"

namespace earshot::diarize {
namespace {

constexpr int kPresenceIterations = 8;
/// Against the noise, at the start of each frame.
constexpr float kFirstPresence = 0.05F;

/// Online, a source learns only from frames in which it is this present.
constexpr float kLearningPresence = 0.1F;

}  // namespace

void MixtureWeights::fit(const Eigen::MatrixXf& likelihoods, int iterations, Eigen::VectorXf& weights) {
  for (int iteration = 0; iteration < iterations; ++iteration) {
    inverse_evidence_.noalias() = likelihoods * weights;
    inverse_evidence_ = (1 / static_cast<float>(likelihoods.rows())) / inverse_evidence_.array();
    growth_.noalias() = likelihoods.transpose() * inverse_evidence_;
    weights.array() *= growth_.array();
  }
}

Eigen::VectorXf mostly_diffuse(Eigen::Index classes) {
  constexpr float kClassShare = 0.003F;
  Eigen::VectorXf shares = Eigen::VectorXf::Constant(classes, kClassShare);
  shares[classes - 1] = 1 - kClassShare * static_cast<float>(classes - 1);
  return shares;
}

Cmm::Cmm(Eigen::Index classes) : beta_(mostly_diffuse(classes)), sums_(Eigen::MatrixXf::Zero(classes, 1)) {}

void Cmm::add_speaker(const Eigen::VectorXf& start) {
  beta_.conservativeResize(Eigen::NoChange, beta_.cols() + 1);
  beta_.rightCols<1>() = start / start.sum();
  sums_.setZero(beta_.rows(), beta_.cols());
}

void Cmm::expect_noise(const Eigen::VectorXf& more) {
  beta_.col(0) = (beta_.col(0) + more) / (1 + more.sum());
}

const Eigen::VectorXf& Cmm::presence(const Likelihoods& likelihoods) {
  source_likelihoods_.noalias() = likelihoods * beta_;
  presence_.setConstant(beta_.cols(), kFirstPresence);
  presence_[0] = 1;
  presence_ /= presence_.sum();
  weights_.fit(source_likelihoods_, kPresenceIterations, presence_);
  return presence_;
}

void Cmm::count(const Likelihoods& likelihoods) {
  const Eigen::VectorXf inverse_evidence =
      (source_likelihoods_ * presence_ * static_cast<float>(likelihoods.rows())).cwiseInverse();
  counts_ = (likelihoods.transpose() * inverse_evidence).asDiagonal() * beta_ * presence_.asDiagonal();
}

void Cmm::accumulate(const Likelihoods& likelihoods) {
  count(likelihoods);
  sums_ += counts_;
}

void Cmm::maximise() {
  for (Eigen::Index source = 0; source < beta_.cols(); ++source) {
    if (const float total = sums_.col(source).sum(); total > 1e-3F)
      beta_.col(source) = sums_.col(source) / total;
  }
  // No class of the noise may die out: a bin that fits nothing else must still have a likelihood.
  beta_.col(0).array() += 1e-6F;
  sums_.setZero();
}

void Cmm::adapt(const Likelihoods& likelihoods, float forgetting) {
  // The moving average is kept normalised, so it forgets only as fast as its source speaks.
  count(likelihoods);
  for (Eigen::Index source = 0; source < beta_.cols(); ++source) {
    if (presence_[source] < kLearningPresence) continue;
    const Eigen::VectorXf floor = (beta_.col(source).array() > 0).cast<float>() * 1e-4F;
    beta_.col(source) +=
        forgetting * (counts_.col(source) + floor - counts_.col(source).sum() * beta_.col(source));
    beta_.col(source) /= beta_.col(source).sum();
  }
}

Eigen::MatrixXf Cmm::masks(const Likelihoods& likelihoods) const {
  const Eigen::MatrixXf joint = likelihoods * (beta_ * presence_.asDiagonal());
  return joint.array().colwise() / joint.rowwise().sum().array();
}

}  // namespace earshot::diarize
