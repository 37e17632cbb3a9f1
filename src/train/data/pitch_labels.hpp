#pragma once

#include "core/arrays.hpp"

namespace earshot::train {

/// Labels clean speech at 16 kHz and `kSpeechLevel` with its pitch, by normalised correlation.
class PitchLabeller {
 public:
  explicit PitchLabeller(std::span<const float> clean);

  /// The pitch of the 20 ms around a sample, or 0 unless they are loud and recur after one period.
  [[nodiscard]] float pitch_hz(std::ptrdiff_t middle) const;

 private:
  Eigen::VectorXf halved_;         ///< At 8 kHz.
  Eigen::VectorXd energy_before_;  ///< Each of its samples.
};

}  // namespace earshot::train
