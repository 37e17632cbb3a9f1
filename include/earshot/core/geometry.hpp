#pragma once

namespace earshot {

inline constexpr double kSpeedOfSoundMps = 343;

/// A point, in metres.
struct Position {
  double x = 0;
  double y = 0;
  double z = 0;

  bool operator==(const Position&) const = default;
};

double distance(const Position& from, const Position& to);

/// The point at `range_m` from the origin. Azimuth runs counter-clockwise from +x; elevation, up from z = 0.
Position toward(double azimuth_deg, double elevation_deg = 0, double range_m = 1);

/// The smaller angle between two azimuths, from 0 to 180.
double angle_between(double first_deg, double second_deg);

}  // namespace earshot
