#pragma once

#include <deque>

#include "diarize/features/frames.hpp"
#include "diarize/noise/noise_whitener.hpp"

namespace earshot::diarize {

/// Whitens the pieces of `read_frames`. A tracker knows a new noise only after its window, so each piece is
/// held back for longer than that, and is whitened for the louder of the noise then and the noise later.
class LookaheadWhitener {
 public:
  /// Reads on until the last piece is out.
  static Framing framing(StftShape shape);

  /// Of the frames, which are `hop_s` apart, it is given each `stride`th: 1 or 2.
  LookaheadWhitener(Eigen::Index microphones, Eigen::Index bins, double hop_s, Tolerance tolerance,
                    int stride = 1);

  /// Takes what was observed in each piece, on any thread, and returns an earlier piece or nothing.
  std::vector<Observation> exchange(const Frames& piece, std::vector<Observation> observed);

 private:
  struct Held {
    std::vector<Observation> frames;
    NoiseWhitener whitener;
  };

  std::size_t step_;  ///< From one tracked frame to the next, among those given.
  Turnstile turnstile_;
  NoiseTracker tracker_;
  NoiseWhitener whitener_;
  std::deque<Held> held_;
};

}  // namespace earshot::diarize
