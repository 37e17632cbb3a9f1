#include "diarize/cmm/cmm.hpp"

#include "diarize/cmm/mixture_kernel.hpp"

namespace earshot::diarize {
namespace {

constexpr int kPresenceIterations = 8;
/// Where EM starts in each frame: a speaker's weight against the noise's.
constexpr float kFirstPresence = 0.05F;

/// A source learns only from frames in which it is this present.
constexpr float kLearningPresence = 0.15F;

Mixture mixture_of(const Eigen::MatrixXf& likelihoods, const float* weights, float* evidence, float* growth) {
  return {likelihoods.rows(), likelihoods.cols(), likelihoods.data(), weights, evidence, growth};
}

/// `likelihoods` · `weights`, most of which are zero.
Eigen::MatrixXf evidence_under(const Likelihoods& likelihoods, const Eigen::MatrixXf& weights) {
  Eigen::MatrixXf evidence(likelihoods.rows(), weights.cols());
  for (Eigen::Index source = 0; source < weights.cols(); ++source)
    run_kernel<MixtureKernel>(mixture_of(likelihoods, &weights(0, source), &evidence(0, source), nullptr));
  return evidence;
}

}  // namespace

void fit_weights(const Eigen::MatrixXf& likelihoods, int iterations, Eigen::VectorXf& weights, Isa isa) {
  Eigen::ArrayXf growth(weights.size());
  for (int iteration = 0; iteration < iterations; ++iteration) {
    run_kernel<MixtureKernel>(mixture_of(likelihoods, weights.data(), nullptr, growth.data()), isa);
    weights.array() *= growth;
  }
}

Eigen::VectorXf mostly_diffuse(Eigen::Index classes) {
  constexpr float kClassShare = 0.003F;
  Eigen::VectorXf shares = Eigen::VectorXf::Constant(classes, kClassShare);
  shares[classes - 1] = 1 - kClassShare * static_cast<float>(classes - 1);
  return shares;
}

Cmm::Cmm(Eigen::Index classes) : beta_(mostly_diffuse(classes)) {}

void Cmm::add_speaker(const Eigen::VectorXf& start) {
  beta_.conservativeResize(Eigen::NoChange, beta_.cols() + 1);
  beta_.rightCols<1>() = start / start.sum();
}

void Cmm::expect_noise(const Eigen::VectorXf& more) {
  beta_.col(0) = (beta_.col(0) + more) / (1 + more.sum());
}

const Eigen::VectorXf& Cmm::presence(const Likelihoods& likelihoods) {
  presence_.setConstant(beta_.cols(), kFirstPresence);
  presence_[0] = 1;
  presence_ /= presence_.sum();
  fit_weights(evidence_under(likelihoods, beta_), kPresenceIterations, presence_);
  return presence_;
}

void Cmm::keep_leader() {
  auto speakers = presence_.tail(presence_.size() - 1).array();
  if (speakers.size() > 0)
    speakers = (speakers < std::max(speakers.maxCoeff(), kLearningPresence)).select(0, speakers);
}

Eigen::MatrixXf Cmm::counts(const Likelihoods& likelihoods) const {
  const Eigen::MatrixXf joint = beta_ * presence_.asDiagonal();
  const Eigen::VectorXf weights = joint.rowwise().sum();
  Eigen::VectorXf growth(weights.size());
  run_kernel<MixtureKernel>(mixture_of(likelihoods, weights.data(), nullptr, growth.data()));
  return growth.asDiagonal() * joint;
}

void Cmm::maximise(const Eigen::MatrixXf& sums) {
  for (Eigen::Index source = 0; source < beta_.cols(); ++source) {
    if (const float total = sums.col(source).sum(); total > 1e-3F)
      beta_.col(source) = sums.col(source) / total;
  }
  // No class of the noise may die out: a bin that fits nothing else must still have a likelihood.
  beta_.col(0).array() += 1e-6F;
}

void Cmm::adapt(const Likelihoods& likelihoods, float forgetting) {
  // The moving average is kept normalised, so it forgets only as fast as its source speaks.
  const Eigen::MatrixXf counted = counts(likelihoods);
  for (Eigen::Index source = 0; source < beta_.cols(); ++source) {
    if (presence_[source] < kLearningPresence) continue;
    const Eigen::VectorXf floor = (beta_.col(source).array() > 0).cast<float>() * 1e-4F;
    beta_.col(source) +=
        forgetting * (counted.col(source) + floor - counted.col(source).sum() * beta_.col(source));
    beta_.col(source) /= beta_.col(source).sum();
  }
}

Eigen::MatrixXf Cmm::masks(const Likelihoods& likelihoods) const {
  const Eigen::MatrixXf joint = evidence_under(likelihoods, beta_ * presence_.asDiagonal());
  return joint.array().colwise() / joint.rowwise().sum().array();
}

}  // namespace earshot::diarize
