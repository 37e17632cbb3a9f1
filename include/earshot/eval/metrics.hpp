#pragma once

#include <optional>
#include <span>
#include <vector>

#include "earshot/core/timeline.hpp"

namespace earshot::eval {

/// The scale-invariant signal-to-distortion ratio of Le Roux et al., within ±120 dB.
/// Throws if the lengths differ or the reference is silent.
double si_sdr_db(std::span<const float> estimate, std::span<const float> reference);

struct Interval {
  double start_s = 0;
  double end_s = 0;
};

struct DerOptions {
  double collar_s = 0;  ///< Not scored, on each side of each reference boundary.
  bool score_overlap = true;
  /// The parts to score, as in a UEM file. By default, all of the recording.
  std::optional<std::vector<Interval>> regions;
};

/// In seconds of speaker time. Add up the recordings of a set before taking the rate.
struct DiarizationError {
  double scored_s = 0;
  double missed_s = 0;
  double false_alarm_s = 0;
  double confused_s = 0;

  /// Infinite if there is error but no reference speech.
  [[nodiscard]] double percent() const;
  DiarizationError& operator+=(const DiarizationError& other);
};

/// The diarization error under the best one-to-one mapping of speakers, as NIST's md-eval defines it.
DiarizationError diarization_error(const Timeline& reference, const Timeline& system,
                                   const DerOptions& options = {});

}  // namespace earshot::eval
