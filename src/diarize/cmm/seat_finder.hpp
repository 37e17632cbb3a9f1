#pragma once

#include <vector>

#include "diarize/dictionary/directions.hpp"

namespace earshot::diarize {

/// Finds where people sit, from how long each azimuth has been the strongest.
///
/// A talkative person's echo can gather more probability than someone who says little, but it is hardly ever
/// stronger than the direct sound, so moments are counted, not probability.
class SeatFinder {
 public:
  SeatFinder(const Directions& directions, double frame_s);

  /// Takes a frame's direction probabilities.
  void add(const Directions::ByAzimuth& lambda);

  /// The azimuths with clear evidence of a talker, the busiest first. With a count, up to that many, clear or
  /// not.
  [[nodiscard]] std::vector<double> seats_deg(std::optional<int> count) const;

  /// For a stream: an azimuth away from `taken_deg` that has just now become clear.
  [[nodiscard]] std::optional<double> newcomer_deg(const std::vector<double>& taken_deg) const;

 private:
  Directions directions_;
  float frame_s_;
  Directions::ByAzimuth recent_ = Directions::ByAzimuth::Zero(directions_.azimuths());
  Directions::ByAzimuth strongest_s_ = recent_;
  Directions::ByAzimuth lately_strongest_s_ = recent_;
  Directions::ByAzimuth longest_burst_s_ = recent_;
};

}  // namespace earshot::diarize
