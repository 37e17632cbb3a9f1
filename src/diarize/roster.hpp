#pragma once

#include <Eigen/Core>

#include "diarize/turn_detector.hpp"
#include "earshot/diarize/diarizer.hpp"

namespace earshot::diarize {

/// Follows the turns of all sources, and names them.
class Roster {
 public:
  /// The first `seated` sources are named at once, and any other at the end of its first turn.
  Roster(int sample_rate_hz, std::size_t seated);

  /// Takes a frame's presence of the noise and of each source so far, and adds the turns that are over to
  /// `turns`.
  void push(const Eigen::VectorXf& presence, Timeline& turns);
  void finish(std::int64_t audio_frames, Timeline& turns);

  /// The named sources, given an azimuth for each source.
  [[nodiscard]] std::vector<Speaker> speakers(const std::vector<double>& azimuths_deg) const;

 private:
  void keep(std::optional<Turn> turn, std::size_t source, Timeline& turns);

  int sample_rate_hz_;
  std::int64_t frames_ = 0;
  std::vector<TurnDetector> detectors_;
  std::vector<std::size_t> named_;
};

}  // namespace earshot::diarize
