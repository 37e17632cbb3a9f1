#include "diarize/cmm/seat_finder.hpp"

namespace earshot::diarize {
namespace {

constexpr float kRecentS = 0.05F;
/// Shares of a frame's bins: above what noise reaches, and above what echoes reach.
constexpr float kFaintStrength = 0.045F;
constexpr float kClearStrength = 0.15F;
/// One burst of clear speech makes a talker, however long the recording is. A stream cannot wait as long.
constexpr float kLatelyS = 1;
constexpr float kBurstS = 0.45F;
constexpr float kOnlineBurstS = 0.2F;
/// Faint speech makes one if it adds up to this time, and to this share of all speech.
constexpr float kMinFaintS = 0.4F;
constexpr float kMinFaintShare = 0.08F;
constexpr float kMinSpacingDeg = 16;
constexpr double kPeakReachDeg = 10;

}  // namespace

SeatFinder::SeatFinder(const Directions& directions, double frame_s)
    : directions_(directions), frame_s_(static_cast<float>(frame_s)) {}

void SeatFinder::add(const Directions::ByAzimuth& lambda) {
  recent_ += (1 - std::exp(-frame_s_ / kRecentS)) * (directions_.without_end_bias(lambda) - recent_);
  lately_strongest_s_ *= std::exp(-frame_s_ / kLatelyS);
  Eigen::Index strongest = 0;
  const float strength = (directions_.with_neighbours(recent_) + 0.3F * recent_).maxCoeff(&strongest);
  if (strength < kFaintStrength) return;
  strongest_s_[strongest] += frame_s_;
  if (strength < kClearStrength) return;
  lately_strongest_s_[strongest] += frame_s_;
  longest_burst_s_ = longest_burst_s_.max(directions_.with_neighbours(lately_strongest_s_));
}

std::vector<double> SeatFinder::seats_deg(std::optional<int> count) const {
  const Directions::ByAzimuth smooth = directions_.with_neighbours(strongest_s_) + strongest_s_;
  using Flags = Eigen::Array<bool, Eigen::Dynamic, 1>;
  const Flags is_peak = smooth >= directions_.shifted(smooth, -1).max(directions_.shifted(smooth, 1));
  const Flags is_talker =
      longest_burst_s_ >= kBurstS ||
      directions_.with_neighbours(strongest_s_) >= std::max(kMinFaintS, kMinFaintShare * strongest_s_.sum());
  // If a speaker count is given, the azimuths without clear evidence make it up. They rank last.
  Directions::ByAzimuth left = (is_peak && is_talker).select(smooth, smooth * (count ? 1e-6F : 0.F));
  std::vector<double> seats;
  for (Eigen::Index peak = 0; std::ssize(seats) < count.value_or(kMaxSpeakers) && left.maxCoeff(&peak) > 0;) {
    seats.push_back(directions_.centre_deg(strongest_s_, directions_.azimuth_deg(peak), kPeakReachDeg));
    left = (directions_.angles_from(seats.back()) < kMinSpacingDeg).select(0, left);
  }
  return seats;
}

std::optional<double> SeatFinder::newcomer_deg(const std::vector<double>& taken_deg) const {
  Directions::ByAzimuth free_s = lately_strongest_s_;
  for (const double seat_deg : taken_deg)
    free_s = (directions_.angles_from(seat_deg) < kMinSpacingDeg).select(0, free_s);
  Eigen::Index peak = 0;
  if (directions_.with_neighbours(free_s).maxCoeff(&peak) < kOnlineBurstS) return {};
  return directions_.centre_deg(lately_strongest_s_, directions_.azimuth_deg(peak), kPeakReachDeg);
}

}  // namespace earshot::diarize
