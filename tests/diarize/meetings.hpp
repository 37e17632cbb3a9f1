#pragma once

#include "earshot/diarize/diarizer.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "support/support.hpp"

namespace earshot::diarize {

inline constexpr double kSeconds = 15;

inline MicrophoneArray array_of(const std::vector<Position>& positions) {
  return MicrophoneArray({positions.begin(), positions.end()});
}
inline std::vector<Position> circle() { return scenes::circular_array(6, 0.06); }
inline Timeline truth() { return {{0.3, 5, "0"}, {4, 8, "1"}, {8.5, 11.5, "2"}, {11.5, 15, "0"}}; }

inline Audio meeting(const std::vector<Position>& microphones = circle(),
                     std::array<double, 3> seats = {33, 141, 262}) {
  return scenes::meeting(
      microphones, {{Talker::kReader, seats[0]}, {Talker::kCardPlayer, seats[1]}, {Talker::kWoman, seats[2]}},
      truth(), kSeconds);
}

inline double der(const Timeline& timeline, const Timeline& reference = truth()) {
  return eval::diarization_error(reference, timeline).percent();
}

inline std::vector<double> azimuths(const std::vector<Speaker>& speakers) {
  std::vector<double> result(speakers.size());
  std::ranges::transform(speakers, result.begin(),
                         [](const Speaker& speaker) { return speaker.azimuth_deg.value(); });
  return result;
}

template <class... Degrees>
auto Near(Degrees... degrees) {
  return testing::ElementsAre(testing::DoubleNear(degrees, 5)...);
}

inline Diarization online(const Audio& recording, const Dictionary& dictionary) {
  OnlineDiarizer stream(recording.format, dictionary, {});
  Timeline turns = stream.push(recording.samples);
  std::ranges::copy(stream.finish(), std::back_inserter(turns));
  return {turns, stream.speakers(), stream.fits_geometry()};
}

inline Diarization blind(const Audio& recording, std::optional<int> speakers = {}) {
  MemorySource source(recording);
  return diarize(source, learn_dictionary(source, {speakers}));
}

}  // namespace earshot::diarize
