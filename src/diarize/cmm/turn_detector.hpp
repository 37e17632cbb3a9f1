#pragma once

#include <optional>
#include <vector>

#include "earshot/core/stft.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot::diarize {

/// Turns one speaker's frame-wise presence into turns: smoothing, thresholds (Ito et al., section 3.3), and
/// closing the gaps between words. It decides on a turn less than 1 s after its end.
class TurnDetector {
 public:
  /// `first_frame` is the STFT frame that the first call of `push` stands for.
  TurnDetector(StftShape shape, int sample_rate_hz, std::int64_t first_frame, double ring_out_s = 0);

  /// Takes the next frame's presence, and returns a turn, without a name, if one is now over.
  std::optional<Turn> push(float presence);
  /// Ends the stream at this time.
  std::optional<Turn> finish(double end_s);

 private:
  double ring_out_s_;
  double hop_s_;
  double time_s_;  ///< At the middle of the window.
  std::vector<float> window_;
  std::size_t next_ = 0;
  std::optional<double> rising_since_s_;
  std::optional<Turn> open_;
};

}  // namespace earshot::diarize
