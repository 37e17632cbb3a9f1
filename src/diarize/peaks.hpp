#pragma once

#include "diarize/cmm.hpp"

namespace earshot::diarize {

/// The frame-wise direction probabilities λ of Ito et al., section 2.4, which no model of sources constrains.
class DirectionEstimator {
 public:
  /// λ, summed over the elevations.
  Directions::ByAzimuth operator()(const Likelihoods& likelihoods);

 private:
  MixtureWeights weights_;
  Eigen::VectorXf lambda_;
};

/// The conventional method (section 2.5): each peak of λ goes to the nearest seat.
class PeakPicker {
 public:
  explicit PeakPicker(const Directions& directions) : directions_(directions) {}

  void add_speaker(double seat_deg);
  /// Like `Cmm::presence`: what is left over, then the mass of each seat's peaks.
  const Eigen::VectorXf& presence(const Directions::ByAzimuth& lambda);
  [[nodiscard]] const std::vector<double>& azimuths_deg() const { return seats_deg_; }

 private:
  Directions directions_;
  std::vector<double> seats_deg_;
  Directions::ByAzimuth nearest_deg_ = Directions::ByAzimuth::Constant(360);
  Eigen::Array<Eigen::Index, Directions::kAzimuths, 1> source_ = decltype(source_)::Zero();
  Eigen::VectorXf presence_;
};

}  // namespace earshot::diarize
