#include "diarize/hum_finder.hpp"

#include <algorithm>

#include "diarize/steadiness.hpp"

namespace earshot::diarize {
namespace {

/// A machine is known after this much steady sound, and is forgotten over the second.
constexpr float kKnownS = 0.3F;
constexpr float kMemoryS = 30;
constexpr float kStrength = 0.08F;
constexpr float kReachDeg = 10;
/// A change of level says something from 3 dB on.
constexpr float kTellingChange = 0.7F;
constexpr float kMaxDoubtS = 0.6F;

}  // namespace

HumFinder::HumFinder(const Directions& directions, double frame_s)
    : directions_(directions), frame_s_(static_cast<float>(frame_s)) {}

void HumFinder::add(const Directions::ByAzimuth& lambda, double steady_s, float level) {
  if (steady_s >= Steadiness::kMachineS) {
    steady_s_ = std::min(steady_s_ + frame_s_, kMemoryS);
    when_steady_ += frame_s_ / steady_s_ * (lambda - when_steady_);
    steady_level_ += frame_s_ / steady_s_ * (level - steady_level_);
    if (steady_s_ >= kKnownS)
      hum_ = (directions_.with_neighbours(when_steady_) >= kStrength).select(when_steady_, 0);
    return;
  }
  // In loud noise a talker can seem steady for a while. But a talker's share rises and falls with the level,
  // and a machine's falls when it rises.
  const float change = level - steady_level_;
  if (hum_.isZero() || std::abs(change) < kTellingChange) return;
  const bool follows_level = change * (hum_ > 0).select(lambda - hum_, 0).sum() > 0;
  doubt_s_ = std::max(doubt_s_ + (follows_level ? frame_s_ : -frame_s_), 0.F);
  if (doubt_s_ > kMaxDoubtS) *this = HumFinder(directions_, frame_s_);
}

bool HumFinder::hums_at(double azimuth_deg) const {
  return (directions_.angles_from(azimuth_deg) < kReachDeg).select(hum_, 0).sum() >= kStrength / 2;
}

}  // namespace earshot::diarize
