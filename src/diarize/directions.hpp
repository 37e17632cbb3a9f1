#pragma once

#include <Eigen/Core>
#include <optional>

#include "earshot/diarize/array.hpp"

namespace earshot::diarize {

/// The possible directions of arrival: rings of the same azimuths at different elevations, one after the
/// other. A vector over classes has one entry for each direction, then one for diffuse noise.
class Directions {
 public:
  static constexpr int kAzimuths = 48;
  static constexpr int kRings = 2;
  static constexpr int kCount = kAzimuths * kRings;
  static constexpr int kDiffuse = kCount;
  static constexpr int kClasses = kCount + 1;
  using ByAzimuth = Eigen::Array<float, kAzimuths, 1>;

  explicit Directions(const MicrophoneArray& array) : line_deg_(array.line_azimuth_deg()) {}

  [[nodiscard]] double azimuth_deg(Eigen::Index direction) const;
  /// A unit vector towards the talker.
  [[nodiscard]] Position toward(int direction) const;

  /// Where EM starts when nothing is known.
  static Eigen::VectorXf mostly_diffuse();
  /// Sums a vector over classes over the rings.
  static ByAzimuth by_azimuth(const Eigen::Ref<const Eigen::VectorXf>& classes);
  /// Each azimuth's angle from `seat_deg`, or from its mirror image if the array is a line and that is
  /// nearer.
  [[nodiscard]] ByAzimuth angles_from(double seat_deg) const;
  /// The value at the azimuth `steps` on from each: around the circle, or back from the ends of a line's half
  /// circle.
  [[nodiscard]] ByAzimuth shifted(const ByAzimuth& values, int steps) const;
  /// The centre of the weights within `reach_deg` of `near_deg`, from 0 up to 360.
  [[nodiscard]] double centre_deg(const ByAzimuth& weights, double near_deg, double reach_deg) const;

 private:
  std::optional<double> line_deg_;
};

}  // namespace earshot::diarize
