#include "diarize/dictionary/directions.hpp"

#include <array>

namespace earshot::diarize {
namespace {

constexpr int kArrayAzimuths = 48;
/// The elevations of a talker across a table, and of one who stands or leans over the array.
constexpr std::array<double, 2> kElevationsDeg{12, 38};
constexpr double kMaxNeighbourDeg = 12;

}  // namespace

/// A linear array cannot tell elevation from azimuth, so it gets one ring.
Directions::Directions(const MicrophoneArray& array)
    : rings_(array.line_azimuth_deg() ? 1 : static_cast<int>(kElevationsDeg.size())),
      line_deg_(array.line_azimuth_deg()) {
  for (int step = 0; step < kArrayAzimuths; ++step)
    azimuths_deg_.push_back(line_deg_ ? *line_deg_ + (step + 0.5) * 180 / kArrayAzimuths
                                      : step * 360.0 / kArrayAzimuths);
}

Directions::Directions(std::vector<double> azimuths_deg) : azimuths_deg_(std::move(azimuths_deg)) {}

Position Directions::toward(Eigen::Index direction) const {
  return earshot::toward(azimuth_deg(direction), line_deg_ ? 0 : kElevationsDeg.at(direction / azimuths()));
}

Directions::ByAzimuth Directions::by_azimuth(const Eigen::Ref<const Eigen::VectorXf>& classes) const {
  return Eigen::Map<const Eigen::ArrayXXf>(classes.data(), azimuths(), rings_).rowwise().sum();
}

Eigen::VectorXf Directions::by_class(const ByAzimuth& values) const {
  Eigen::VectorXf classes(count() + 1);
  classes << values.replicate(rings_, 1) / rings_, 0;
  return classes;
}

Directions::ByAzimuth Directions::angles_from(double seat_deg) const {
  const double mirrored_deg = line_deg_ ? 2 * *line_deg_ - seat_deg : seat_deg;
  return ByAzimuth::NullaryExpr(azimuths(), [&](Eigen::Index step) {
    return static_cast<float>(
        std::min(angle_between(azimuth_deg(step), seat_deg), angle_between(azimuth_deg(step), mirrored_deg)));
  });
}

Directions::ByAzimuth Directions::shifted(const ByAzimuth& values, int step) const {
  ByAzimuth result(azimuths());
  for (Eigen::Index from = 0; from < azimuths(); ++from) {
    Eigen::Index to = from + step;
    // Around the circle, or back from the end of a line's half circle.
    if (to < 0 || to == azimuths()) to = line_deg_ ? from : azimuths() - 1 - from;
    const double apart_deg = std::abs(azimuths_deg_[to] - azimuths_deg_[from]);
    result[from] =
        std::min(apart_deg, 360 - apart_deg) <= kMaxNeighbourDeg && azimuths() > 1 ? values[to] : 0;
  }
  return result;
}

Directions::ByAzimuth Directions::without_end_bias(const ByAzimuth& values) const {
  constexpr float kReachDeg = 20;
  if (!line_deg_) return values;
  return values * (angles_from(*line_deg_).min(angles_from(*line_deg_ + 180)) / kReachDeg).max(0.3F).min(1.F);
}

double Directions::centre_deg(const ByAzimuth& weights, double near_deg, double reach_deg) const {
  const ByAzimuth angles = angles_from(near_deg);
  Eigen::Index nearest = 0;
  angles.minCoeff(&nearest);
  double offset_deg = 0;
  double total = 1e-30;
  for (Eigen::Index step = 0; step < azimuths(); ++step) {
    if (angles[step] > reach_deg) continue;
    offset_deg += weights[step] * std::remainder(azimuth_deg(step) - azimuth_deg(nearest), 360);
    total += weights[step];
  }
  return std::fmod(azimuth_deg(nearest) + offset_deg / total + 360, 360);
}

}  // namespace earshot::diarize
