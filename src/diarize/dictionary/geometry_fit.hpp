#pragma once

#include "diarize/dictionary/watson.hpp"

namespace earshot::diarize {

/// Tells whether an array's geometry explains what it hears.
///
/// Sound from one place makes the vectors of neighbouring bins alike, whatever the geometry: if it holds a
/// share ρ of each, they match by ρ². The right geometry has a direction that matches them by nearly ρ. A
/// geometry that is only turned or mirrored fits as well as the right one.
class GeometryFit {
 public:
  /// It needs only one frame in so many.
  static constexpr int kStride = 4;

  /// Takes a frame from a `NoiseWhitener`, and its likelihoods under the geometry.
  void add(const Observation& frame, const Likelihoods& likelihoods);

  /// True until it has heard enough to tell.
  [[nodiscard]] bool fits() const;

 private:
  double expected_ = 0;
  double matched_ = 0;
};

}  // namespace earshot::diarize
