#include "earshot/core/geometry.hpp"

#include <cmath>
#include <numbers>

namespace earshot {

double distance(const Position& from, const Position& to) {
  const Position step{to.x - from.x, to.y - from.y, to.z - from.z};
  return std::sqrt(step.x * step.x + step.y * step.y + step.z * step.z);
}

Position toward(double azimuth_deg, double elevation_deg, double range_m) {
  const double azimuth = azimuth_deg * std::numbers::pi / 180;
  const double elevation = elevation_deg * std::numbers::pi / 180;
  const double level_range = range_m * std::cos(elevation);
  return {level_range * std::cos(azimuth), level_range * std::sin(azimuth), range_m * std::sin(elevation)};
}

double angle_between(double first_deg, double second_deg) {
  return std::abs(std::remainder(first_deg - second_deg, 360));
}

}  // namespace earshot
