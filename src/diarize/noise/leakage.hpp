#pragma once

#include "core/arrays.hpp"

// Noise from one side, and a room's last echoes, fit the directions of whoever sits on that side. That shows
// as a presence that the speaker keeps even in silence, and is found even if the room is never quiet.

namespace earshot::diarize {

/// Each source's leakage, from its presence (a row) in frames of these levels. The noise has none.
Eigen::VectorXf leakage_in(const Matrix& presences, const Eigen::ArrayXf& levels);

/// Follows the leakage in a stream.
class LeakageTracker {
 public:
  explicit LeakageTracker(double frame_s);

  /// Takes the next frame's presence of the sources so far, and returns it less the leakage.
  Eigen::VectorXf without_leakage(const Eigen::VectorXf& presence);

 private:
  float step_;
  Eigen::ArrayXf leakage_;
};

}  // namespace earshot::diarize
