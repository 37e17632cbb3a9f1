#include "diarize/cmm/turn_detector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace earshot::diarize {
namespace {

constexpr double kSmoothingS = 0.15;
/// So that a loud onset does not spread further through the smoothing than a soft one.
constexpr float kFullPresence = 0.25F;
/// A turn needs the first, and lasts while the second holds.
constexpr float kOnPresence = 0.06F;
constexpr float kOffPresence = 0.035F;
constexpr double kMaxGapS = 0.55;
constexpr double kMaxRiseS = 0.3;
constexpr double kMinTurnS = 0.1;
/// Smoothing and reverberation lengthen a turn by about this much at each end.
constexpr double kSpreadS = 0.035;

}  // namespace

TurnDetector::TurnDetector(StftShape shape, int sample_rate_hz, std::int64_t first_frame, double ring_out_s)
    : ring_out_s_(ring_out_s),
      hop_s_(static_cast<double>(shape.hop) / sample_rate_hz),
      window_(std::lround(kSmoothingS / hop_s_)) {
  time_s_ = (static_cast<double>(first_frame) - static_cast<double>(window_.size() - 1) / 2) * hop_s_ -
            shape.size / 2.0 / sample_rate_hz;
}

std::optional<Turn> TurnDetector::push(float presence) {
  window_[next_++ % window_.size()] = std::min(presence, kFullPresence);
  time_s_ += hop_s_;
  const float smoothed = std::reduce(window_.begin(), window_.end()) / static_cast<float>(window_.size());
  if (smoothed < kOffPresence) {
    rising_since_s_.reset();
    if (!open_ || time_s_ - open_->end_s < kMaxGapS) return {};
    return finish(time_s_);
  }
  rising_since_s_ = std::max(rising_since_s_.value_or(time_s_), time_s_ - kMaxRiseS);
  if (!open_ && smoothed >= kOnPresence) open_ = Turn{.start_s = *rising_since_s_};
  if (open_) open_->end_s = time_s_;
  return {};
}

std::optional<Turn> TurnDetector::finish(double end_s) {
  std::optional<Turn> turn = std::exchange(open_, std::nullopt);
  if (!turn) return {};
  const bool runs_to_end = turn->end_s == time_s_;
  turn->start_s = std::max(turn->start_s + kSpreadS, 0.0);
  turn->end_s = runs_to_end ? end_s : std::min(turn->end_s - kSpreadS + ring_out_s_, end_s);
  if (turn->end_s - turn->start_s < kMinTurnS + ring_out_s_) return {};
  return turn;
}

}  // namespace earshot::diarize
