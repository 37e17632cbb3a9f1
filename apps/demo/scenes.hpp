#pragma once

#include <cstdint>
#include <vector>

#include "earshot/core/audio.hpp"
#include "earshot/core/geometry.hpp"
#include "earshot/core/timeline.hpp"

// Scenes with known truth, made from the real speech in Debian's pocketsphinx-testdata and
// asterisk-core-sounds-en-g722. The demo plays them, and the tests and benchmarks use them too.

namespace earshot::scenes {

inline constexpr int kRateHz = 16000;
inline constexpr float kSpeechRms = 0.05F;

enum class Talker : std::uint8_t {
  kReader,      ///< A man reading Jane Austen: 24 s.
  kCardPlayer,  ///< A man naming playing cards: 9 s.
  kWoman,       ///< A woman reading a telephone exchange's greeting, up to 7 kHz: 30 s.
};

/// All that a talker says, at `kRateHz` and `kSpeechRms`.
Audio speech(Talker talker);

/// The part of `audio` from `start_s` that lasts `seconds`, wrapping around its end.
Audio excerpt(const Audio& audio, double start_s, double seconds);

/// Seeded noise that falls off toward high frequencies, as a fan's does. Its channels are independent.
Audio fan_noise(AudioFormat format, double seconds, unsigned seed = 1);

/// A level circle around the origin, counter-clockwise from +x.
std::vector<Position> circular_array(int microphones, double radius_m);

struct Seat {
  Talker talker;
  double azimuth_deg;
  double elevation_deg = 18;
};

/// A talker's track: they read on during the turns of `speaker`.
Audio track(Talker talker, const Timeline& turns, const std::string& speaker, double seconds);

/// `sound` from a seat in a simulated room, heard by `microphones` on its table.
Audio heard_from(const Seat& seat, const std::vector<Position>& microphones, const Audio& sound);

/// A meeting in that room, with noise 20 dB down.
/// The turns' speakers are "0", "1" and so on, which are the indices of their seats.
Audio meeting(const std::vector<Position>& microphones, const std::vector<Seat>& seats, const Timeline& turns,
              double seconds);

}  // namespace earshot::scenes
