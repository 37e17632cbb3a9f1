#pragma once

#include "diarize/dictionary/directions.hpp"

namespace earshot::diarize {

/// Finds fans and the like: directions that sound while the level holds still.
class HumFinder {
 public:
  HumFinder(const Directions& directions, double frame_s);

  /// Takes a frame's direction probabilities, for how long the level has been steady, and that level.
  void add(const Directions::ByAzimuth& lambda, double steady_s, float level);

  /// The direction probabilities of machines, and zero for other azimuths.
  [[nodiscard]] const Directions::ByAzimuth& hum() const { return hum_; }
  [[nodiscard]] bool hums_at(double azimuth_deg) const;

 private:
  Directions directions_;
  float frame_s_;
  float steady_s_ = 0;
  float steady_level_ = 0;
  float doubt_s_ = 0;
  Directions::ByAzimuth when_steady_ = Directions::ByAzimuth::Zero(directions_.azimuths());
  Directions::ByAzimuth hum_ = when_steady_;
  Directions::ByAzimuth talkers_ = when_steady_;  ///< Above zero where a hum turned out to be one.
};

}  // namespace earshot::diarize
