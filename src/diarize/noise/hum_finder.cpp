#include "diarize/noise/hum_finder.hpp"

#include <algorithm>

#include "diarize/noise/steadiness.hpp"

namespace earshot::diarize {
namespace {

/// A machine is known after this much steady sound, and is forgotten over the second.
constexpr float kKnownS = 0.3F;
constexpr float kMemoryS = 30;
constexpr float kStrength = 0.08F;
constexpr float kReachDeg = 10;
constexpr float kTellingRise = 0.7F;  // 3 dB
constexpr float kMaxDoubtS = 0.6F;
/// No talker is steady for this long; a machine that has only grown louder is.
constexpr double kSurelyMachineS = 4;

}  // namespace

HumFinder::HumFinder(const Directions& directions, double frame_s)
    : directions_(directions), frame_s_(static_cast<float>(frame_s)) {}

void HumFinder::add(const Directions::ByAzimuth& lambda, double steady_s, float level) {
  if (steady_s >= kSurelyMachineS) talkers_.setZero();
  if (steady_s >= Steadiness::kMachineS) {
    steady_s_ = std::min(steady_s_ + frame_s_, kMemoryS);
    when_steady_ += frame_s_ / steady_s_ * (lambda - when_steady_);
    steady_level_ += frame_s_ / steady_s_ * (level - steady_level_);
    if (steady_s_ >= kKnownS)
      hum_ =
          (directions_.with_neighbours(when_steady_) >= kStrength && talkers_ == 0).select(when_steady_, 0);
    return;
  }
  // In loud noise a talker can seem steady for a while. But a talker's share rises with the level, and a
  // machine's falls. A lower level says nothing, since the machine may have stopped.
  if (hum_.isZero() || level < steady_level_ + kTellingRise) return;
  const bool follows_level = (hum_ > 0).select(lambda - hum_, 0).sum() > 0;
  doubt_s_ = std::max(doubt_s_ + (follows_level ? frame_s_ : -frame_s_), 0.F);
  if (doubt_s_ < kMaxDoubtS) return;
  talkers_ += directions_.with_neighbours(hum_);
  when_steady_ = hum_.setZero();
  steady_s_ = doubt_s_ = 0;
}

bool HumFinder::hums_at(double azimuth_deg) const {
  return (directions_.angles_from(azimuth_deg) < kReachDeg).select(hum_, 0).sum() >= kStrength / 2;
}

}  // namespace earshot::diarize
