#include "diarize/noise/lookahead_whitener.hpp"

namespace earshot::diarize {
namespace {

/// Of half a second each: the tracker's window, and a second in which to learn.
constexpr int kHeldPieces = 8;

}  // namespace

Framing LookaheadWhitener::framing(StftShape shape) { return {.shape = shape, .empty_after = kHeldPieces}; }

LookaheadWhitener::LookaheadWhitener(Eigen::Index microphones, Eigen::Index bins, double frame_s,
                                     Tolerance tolerance)
    : tracker_(microphones, bins, frame_s), whitener_(microphones, bins, tolerance) {}

std::vector<Observation> LookaheadWhitener::exchange(const Frames& piece, std::vector<Observation> observed) {
  const std::int64_t number = piece.first / kFramesTogether;
  std::optional<Held> oldest;
  turnstile_.pass(number, [&] {
    for (const Observation& frame : observed) tracker_.add(frame);
    whitener_.follow(tracker_);
    held_.push_back({std::move(observed), whitener_});
    if (number < kHeldPieces) return;
    oldest = std::move(held_.front());
    held_.pop_front();
    // At first the tracker may have heard nothing but speech.
    if (number < 2L * kHeldPieces) oldest->whitener = whitener_;
    oldest->whitener.take_louder(whitener_);
  });
  if (!oldest) return {};
  for (Observation& frame : oldest->frames) oldest->whitener.apply(frame);
  return std::move(oldest->frames);
}

}  // namespace earshot::diarize
