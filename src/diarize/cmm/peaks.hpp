#pragma once

#include "diarize/cmm/cmm.hpp"
#include "diarize/dictionary/directions.hpp"

namespace earshot::diarize {

/// The frame-wise direction probabilities λ of Ito et al., section 2.4, which no model of sources constrains.
/// They are summed over the elevations.
Directions::ByAzimuth frame_directions(const Likelihoods& likelihoods, const Directions& directions);

/// The conventional method (section 2.5): each peak of λ goes to the nearest seat.
class PeakPicker {
 public:
  explicit PeakPicker(const Directions& directions);

  void add_speaker(double seat_deg);
  /// Like `Cmm::presence`: what is left over, then the mass of each seat's peaks.
  const Eigen::VectorXf& presence(const Directions::ByAzimuth& lambda);

 private:
  Directions directions_;
  int seats_ = 0;
  Directions::ByAzimuth nearest_deg_;
  Eigen::ArrayXi source_;
  Eigen::VectorXf presence_;
};

}  // namespace earshot::diarize
