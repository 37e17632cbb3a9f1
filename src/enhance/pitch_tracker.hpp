#pragma once

#include "earshot/core/audio.hpp"
#include "enhance/pefac.hpp"

namespace earshot::enhance {

struct Pitch {
  float frequency_hz = 100;
  float voicing = 0;  ///< The probability that the frame is voiced.
};

/// Follows the pitch of a stream. It chooses among PEFAC's candidates by the cheapest path up to now,
/// and never revises a choice.
class PitchTracker {
 public:
  /// `model` must outlive it.
  PitchTracker(AudioFormat format, double hop_ms, const PitchModel& model = PitchModel::built_in());

  /// Takes any number of interleaved frames.
  void push(std::span<const float> interleaved);
  void reset();

  /// At the middle of the last whole frame of `shape()`.
  [[nodiscard]] const Pitch& pitch() const { return pitch_; }
  [[nodiscard]] const StftShape& shape() const { return shape_; }

 private:
  void choose(const PitchEvidence& evidence);

  const PitchModel* model_;
  StftShape shape_;
  float hop_s_;
  StftAnalyzer analyzer_;
  Pefac pefac_;
  std::array<PitchCandidate, 3> path_ends_{};
  std::array<float, 3> path_costs_{};
  float median_log_hz_ = 0;
  float voiced_s_ = 0;
  Pitch pitch_;
};

}  // namespace earshot::enhance
