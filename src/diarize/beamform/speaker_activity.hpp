#pragma once

#include <cstdint>

#include "core/arrays.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot::diarize {

/// A bit for each speaker, in the order of `speakers_of`.
using Speakers = std::uint64_t;

inline bool has(Speakers speakers, std::size_t speaker) { return (speakers >> speaker & 1U) != 0; }

/// When the speakers of a timeline can be heard.
class SpeakerActivity {
 public:
  explicit SpeakerActivity(const Timeline& timeline);

  [[nodiscard]] std::size_t speakers() const { return turns_.size(); }
  /// Each turn is widened a little, for its onset and its reverberation.
  [[nodiscard]] Speakers at(double time_s) const;
  /// Silences each speaker's column of some samples outside their turns.
  void gate(Matrix& samples, double start_s, int sample_rate_hz) const;

 private:
  struct Stretch {
    double start_s;
    double end_s;
  };

  /// A speaker's turns that reach into this time.
  [[nodiscard]] std::span<const Stretch> during(std::size_t speaker, double start_s, double end_s) const;

  std::vector<std::vector<Stretch>> turns_;  ///< Each speaker's, in order and apart.
};

}  // namespace earshot::diarize
