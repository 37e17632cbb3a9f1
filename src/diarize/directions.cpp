#include "diarize/directions.hpp"

#include <array>

namespace earshot::diarize {

double Directions::azimuth_deg(Eigen::Index direction) const {
  const auto step = static_cast<double>(direction % kAzimuths);
  return line_deg_ ? *line_deg_ + (step + 0.5) * 180 / kAzimuths : step * 360 / kAzimuths;
}

Position Directions::toward(int direction) const {
  // Across a table, and leaning over the array or standing. To a line, height only looks like another
  // azimuth.
  constexpr std::array<double, kRings> kElevationsDeg{12, 38};
  return earshot::toward(azimuth_deg(direction), line_deg_ ? 0 : kElevationsDeg.at(direction / kAzimuths));
}

Eigen::VectorXf Directions::mostly_diffuse() {
  constexpr float kDiffuseShare = 0.7F;
  Eigen::VectorXf shares = Eigen::VectorXf::Constant(kClasses, (1 - kDiffuseShare) / kCount);
  shares[kDiffuse] = kDiffuseShare;
  return shares;
}

Directions::ByAzimuth Directions::by_azimuth(const Eigen::Ref<const Eigen::VectorXf>& classes) {
  return Eigen::Map<const Eigen::Array<float, kAzimuths, kRings>>(classes.data()).rowwise().sum();
}

Directions::ByAzimuth Directions::angles_from(double seat_deg) const {
  const double mirrored_deg = line_deg_ ? 2 * *line_deg_ - seat_deg : seat_deg;
  return ByAzimuth::NullaryExpr([&](Eigen::Index step) {
    return static_cast<float>(
        std::min(angle_between(azimuth_deg(step), seat_deg), angle_between(azimuth_deg(step), mirrored_deg)));
  });
}

Directions::ByAzimuth Directions::shifted(const ByAzimuth& values, int steps) const {
  return ByAzimuth::NullaryExpr([&](Eigen::Index step) {
    const Eigen::Index to = step + steps;
    const Eigen::Index wrapped = (to + kAzimuths) % kAzimuths;
    return values[line_deg_ && wrapped != to ? kAzimuths - 1 - wrapped : wrapped];
  });
}

double Directions::centre_deg(const ByAzimuth& weights, double near_deg, double reach_deg) const {
  const ByAzimuth angles = angles_from(near_deg);
  Eigen::Index nearest = 0;
  angles.minCoeff(&nearest);
  double offset_deg = 0;
  double total = 1e-30;
  for (Eigen::Index step = 0; step < kAzimuths; ++step) {
    if (angles[step] > reach_deg) continue;
    offset_deg += weights[step] * std::remainder(azimuth_deg(step) - azimuth_deg(nearest), 360);
    total += weights[step];
  }
  return std::fmod(azimuth_deg(nearest) + offset_deg / total + 360, 360);
}

}  // namespace earshot::diarize
