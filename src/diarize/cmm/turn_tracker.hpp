#pragma once

#include <Eigen/Core>

#include "diarize/cmm/turn_detector.hpp"
#include "earshot/diarize/diarizer.hpp"

namespace earshot::diarize {

/// "speaker1" for 0.
std::string numbered_name(std::size_t index);

/// Follows the turns of all sources, and names them.
class TurnTracker {
 public:
  /// The first sources have these names, and any other is numbered at the end of its first turn.
  TurnTracker(int sample_rate_hz, std::vector<std::string> names, double ring_out_s);

  /// Takes a frame's presence of the noise and of each source so far, and adds the turns that are over to
  /// `turns`.
  void push(const Eigen::VectorXf& presence, Timeline& turns);
  void finish(std::int64_t audio_frames, Timeline& turns);

  /// The named sources, given an azimuth for each source.
  [[nodiscard]] std::vector<Speaker> speakers(const std::vector<std::optional<double>>& azimuths_deg) const;

 private:
  void keep(std::optional<Turn> turn, std::size_t source, Timeline& turns);

  int sample_rate_hz_;
  double ring_out_s_;
  std::int64_t frames_ = 0;
  std::vector<TurnDetector> detectors_;
  std::vector<std::string> names_;
  std::vector<std::size_t> named_;  ///< The source of each name.
};

}  // namespace earshot::diarize
