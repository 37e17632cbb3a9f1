#pragma once

#include "core/check.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot {

/// `speakers_of`, which throws if a turn's times are out of range, or past `kMaxTracks`.
inline std::vector<std::string> checked_speakers(const Timeline& timeline) {
  constexpr double kMaxTimeS = 1e6;
  for (const Turn& turn : timeline) {
    in_range("the end of a turn in seconds", turn.end_s,
             in_range("the start of a turn in seconds", turn.start_s, 0, kMaxTimeS), kMaxTimeS);
  }
  std::vector<std::string> speakers = speakers_of(timeline);
  in_range("the number of speakers", std::ssize(speakers), 0, kMaxTracks);
  return speakers;
}

}  // namespace earshot
