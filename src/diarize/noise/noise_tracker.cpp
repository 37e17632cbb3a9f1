#include "diarize/noise/noise_tracker.hpp"

#include <utility>

namespace earshot::diarize {
namespace {

/// Speech dips in every band within this time.
constexpr double kWindowS = 3;
/// Short enough for the level to fall into the gaps between words.
constexpr float kSmoothingS = 0.07F;
/// The time constant of the covariance, in seconds of noise.
constexpr float kMemoryS = 5;

/// The sum over each bin and its neighbours, which varies less by chance than one bin does.
ByBin band_level(const ByBin& power) {
  constexpr Eigen::Index kReach = 3;
  ByBin sum = power;
  for (Eigen::Index step = 1; step <= kReach; ++step) {
    sum.head(sum.size() - step) += power.tail(sum.size() - step);
    sum.tail(sum.size() - step) += power.head(sum.size() - step);
  }
  return sum;
}

}  // namespace

NoiseTracker::NoiseTracker(Eigen::Index microphones, Eigen::Index bins, double frame_s)
    : frame_s_(static_cast<float>(frame_s)),
      smoothed_(ByBin::Zero(bins)),
      window_(std::lround(kWindowS / frame_s), bins),
      covariances_(microphones, bins),
      frames_(ByBin::Zero(bins)),
      level_(ByBin::Zero(bins)) {}

ByBin NoiseTracker::follow_floor(const ByBin& level) {
  const float step = 1 - std::exp(-frame_s_ / kSmoothingS);
  const float mean_step = 1 / static_cast<float>(heard_ + 1);
  smoothed_ += std::max(step, mean_step) * (level - smoothed_);
  // The first few frames are not yet smooth, and would leave too low a floor.
  if (mean_step > step / 2) window_.rowwise() = smoothed_.matrix();
  window_.row(heard_++ % window_.rows()) = smoothed_;
  ByBin floor = smoothed_;
  for (const auto earlier : window_.rowwise()) floor = floor.min(earlier.array());
  return floor;
}

ByBin NoiseTracker::add(const Observation& frame) {
  // Digital silence says nothing of the noise, and the frame after it is partly silent.
  const bool is_silent = frame.features.isZero(0);
  if (std::exchange(follows_silence_, is_silent) || is_silent) return ByBin::Zero(level_.size());
  const ByBin level = band_level(frame.power);
  const ByBin floor = follow_floor(level);
  const ByBin ceiling = kNoiseOverFloor * floor;
  ByBin is_noise = (level.max(smoothed_) < ceiling).cast<float>();
  // An estimate that the floor contradicts is of another noise, and is soon forgotten.
  frames_ *= (level_ / floor).min(kNoiseOverFloor * ceiling / level_).min(1.F);
  frames_ = (frames_ + is_noise).min(kMemoryS / frame_s_);
  const ByBin step = is_noise / frames_.max(1.F);
  level_ += step * (level - level_);
  covariances_.scale(1 - step);
  covariances_.add(frame.features, step * frame.power.array());
  return is_noise;
}

}  // namespace earshot::diarize
