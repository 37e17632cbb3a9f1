#pragma once

#include <Eigen/Core>
#include <optional>

#include "earshot/diarize/dictionary.hpp"

namespace earshot::diarize {

/// The possible directions of arrival: rings of the same azimuths at different elevations, one after the
/// other. A vector over classes has one entry for each direction, then one for diffuse noise.
class Directions {
 public:
  using ByAzimuth = Eigen::Array<float, Eigen::Dynamic, 1, Eigen::ColMajor, kMaxCalibratedDirections>;

  /// All that an array can tell apart.
  explicit Directions(const MicrophoneArray& array);
  /// One ring, of rising azimuths from 0 up to 360.
  explicit Directions(std::vector<double> azimuths_deg);

  [[nodiscard]] Eigen::Index azimuths() const { return std::ssize(azimuths_deg_); }
  [[nodiscard]] Eigen::Index count() const { return azimuths() * rings_; }
  [[nodiscard]] double azimuth_deg(Eigen::Index direction) const {
    return azimuths_deg_[direction % azimuths()];
  }
  /// A unit vector towards the talker.
  [[nodiscard]] Position toward(Eigen::Index direction) const;

  /// Sums a vector over classes over the rings.
  [[nodiscard]] ByAzimuth by_azimuth(const Eigen::Ref<const Eigen::VectorXf>& classes) const;
  /// The reverse: shares each azimuth's value among its rings.
  [[nodiscard]] Eigen::VectorXf by_class(const ByAzimuth& values) const;
  /// Each azimuth's angle from `seat_deg`, or from its mirror image if the array is a line and that is
  /// nearer.
  [[nodiscard]] ByAzimuth angles_from(double seat_deg) const;
  /// The value at the azimuth before (−1) or after (1) each, or 0 if that is too far off to hear the same
  /// talker.
  [[nodiscard]] ByAzimuth shifted(const ByAzimuth& values, int step) const;
  [[nodiscard]] ByAzimuth with_neighbours(const ByAzimuth& values) const {
    return values + shifted(values, -1) + shifted(values, 1);
  }
  /// Weighs down the azimuths near a linear array's endfire directions, which collect whatever fits no
  /// direction.
  [[nodiscard]] ByAzimuth without_end_bias(const ByAzimuth& values) const;
  /// The centre of the weights within `reach_deg` of `near_deg`, from 0 up to 360.
  [[nodiscard]] double centre_deg(const ByAzimuth& weights, double near_deg, double reach_deg) const;

 private:
  std::vector<double> azimuths_deg_;
  int rings_ = 1;
  std::optional<double> line_deg_;
};

}  // namespace earshot::diarize
