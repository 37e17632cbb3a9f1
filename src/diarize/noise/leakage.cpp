#include "diarize/noise/leakage.hpp"

#include <algorithm>

namespace earshot::diarize {
namespace {

/// Most people are silent for more than this share of the time.
constexpr float kSilentShare = 0.3F;
/// More is speech.
constexpr float kMaxLeakage = 0.03F;
constexpr double kStepPerS = 0.006;
/// The leakage is a low quantile, and this many times as much is the mean.
constexpr float kMeanOverQuantile = 1.5F;

float quantile(Eigen::ArrayXf values, float share) {
  const auto rank = static_cast<Eigen::Index>(share * static_cast<float>(values.size()));
  std::nth_element(values.begin(), values.begin() + rank, values.end());
  return values[rank];
}

}  // namespace

Eigen::VectorXf leakage_in(const Matrix& presences, const Eigen::ArrayXf& levels) {
  constexpr Eigen::Index kMinFrames = 60;
  Eigen::VectorXf leakage = Eigen::VectorXf::Zero(presences.rows());
  if (levels.size() < kMinFrames || presences.rows() == 1) return leakage;
  // Someone who leads most of the louder frames is too seldom silent to tell.
  const float loud = quantile(levels, 0.5F);
  Eigen::ArrayXf leads = Eigen::ArrayXf::Zero(presences.rows());
  for (Eigen::Index frame = 0; frame < levels.size(); ++frame) {
    Eigen::Index speaker = 0;
    presences.col(frame).tail(presences.rows() - 1).maxCoeff(&speaker);
    if (levels[frame] >= loud) ++leads[speaker + 1];
  }
  for (Eigen::Index source = 1; source < presences.rows(); ++source) {
    if (leads[source] < (1 - kSilentShare) * leads.sum())
      leakage[source] = std::min(quantile(presences.row(source), kSilentShare), kMaxLeakage);
  }
  return leakage;
}

LeakageTracker::LeakageTracker(double frame_s) : step_(static_cast<float>(kStepPerS * frame_s)) {}

Eigen::VectorXf LeakageTracker::without_leakage(const Eigen::VectorXf& presence) {
  leakage_.conservativeResizeLike(Eigen::ArrayXf::Zero(presence.size()));
  leakage_ += step_ * ((presence.array() > leakage_).cast<float>() - (1 - kSilentShare));
  leakage_ = leakage_.max(0.F).min(kMaxLeakage);
  return (presence.array() - kMeanOverQuantile * leakage_).max(0.F);
}

}  // namespace earshot::diarize
