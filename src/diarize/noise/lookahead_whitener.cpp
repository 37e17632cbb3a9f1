#include "diarize/noise/lookahead_whitener.hpp"

#include "diarize/features/bin_analyzer.hpp"

namespace earshot::diarize {
namespace {

/// The look-ahead, in pieces of half a second: the tracker's window, and some time in which to learn.
constexpr int kHeldPieces = 9;

}  // namespace

Framing LookaheadWhitener::framing(StftShape shape) { return {.shape = shape, .empty_after = kHeldPieces}; }

LookaheadWhitener::LookaheadWhitener(Eigen::Index microphones, Eigen::Index bins, double hop_s,
                                     Tolerance tolerance, int stride)
    : step_(kDisjointStride / stride),
      tracker_(microphones, bins, kDisjointStride * hop_s),
      whitener_(microphones, bins, tolerance) {}

std::vector<Observation> LookaheadWhitener::exchange(const Frames& piece, std::vector<Observation> observed) {
  const std::int64_t number = piece.first / kFramesTogether;
  std::optional<Held> oldest;
  turnstile_.pass(number, [&] {
    for (std::size_t index = 0; index < observed.size(); index += step_) tracker_.add(observed[index]);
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
