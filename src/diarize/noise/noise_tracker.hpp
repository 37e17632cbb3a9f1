#pragma once

#include "diarize/features/covariances.hpp"

namespace earshot::diarize {

/// Follows the noise's spatial covariance at each bin, by minima controlled recursive averaging (Cohen and
/// Berdugo): speech is absent from a band whose level is near its least of the last seconds. So it needs no
/// pause in the talk, and it takes any sound that lasts that long without a dip for noise.
class NoiseTracker {
 public:
  /// Up to this many times its least level, a band holds no speech.
  static constexpr float kNoiseOverFloor = 2;

  /// `frame_s` is the time between the frames that are added.
  NoiseTracker(Eigen::Index microphones, Eigen::Index bins, double frame_s);

  /// Returns 1 for the bins that it took for noise, and 0 for the others.
  ByBin add(const Observation& frame);

  [[nodiscard]] const Covariances& covariances() const { return covariances_; }
  /// How many frames each bin's covariance rests on.
  [[nodiscard]] const ByBin& frames() const { return frames_; }
  /// The noise's power in the band around each bin.
  [[nodiscard]] const ByBin& level() const { return level_; }

 private:
  /// Takes the next frame's level in each band, and returns the least of the window.
  ByBin follow_floor(const ByBin& level);

  float frame_s_;
  bool follows_silence_ = true;
  Eigen::Index heard_ = 0;
  ByBin smoothed_;
  Matrix window_;  ///< A ring of smoothed levels.
  Covariances covariances_;
  ByBin frames_;
  ByBin level_;
};

}  // namespace earshot::diarize
