#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "earshot/core/timeline.hpp"

namespace earshot::eval {

/// The scale-invariant signal-to-distortion ratio of Le Roux et al., within ±120 dB.
/// Throws if the lengths differ or the reference is silent.
double si_sdr_db(std::span<const float> estimate, std::span<const float> reference);

/// The signal-to-distortion ratio of BSS Eval (Vincent et al.), which forgives a filter of 512 taps. It
/// throws as `si_sdr_db` does.
double sdr_db(std::span<const float> estimate, std::span<const float> reference);

struct Intelligibility {
  double stoi = 0;   ///< Taal et al.
  double estoi = 0;  ///< Jensen and Taal.
};

/// Empty if the reference holds less than 0.4 s of sound. Throws if the lengths differ.
std::optional<Intelligibility> intelligibility(std::span<const float> estimate,
                                               std::span<const float> reference, int sample_rate_hz);

/// For each of `references`, the index of its estimate under the one-to-one matching with the best sum of
/// `score`. Where there are too few estimates, some get none.
std::vector<std::optional<std::size_t>> match_tracks(
    std::size_t estimates, std::size_t references,
    const std::function<double(std::size_t estimate, std::size_t reference)>& score);

struct Interval {
  double start_s = 0;
  double end_s = 0;
};

/// The regions of each recording that a UEM file names, on lines of "recording channel start end".
std::map<std::string, std::vector<Interval>> read_uem(const std::filesystem::path& path);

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
