#pragma once

#include <Eigen/Core>
#include <array>

#include "earshot/core/timeline.hpp"
#include "earshot/eval/room.hpp"
#include "eval/simulation/corpus.hpp"

namespace earshot::eval {

/// Between white and brown, at any level.
Samples coloured_noise(std::size_t length, Random& random);

/// One of `sounds`. Long ones, such as ambiences, come up more often than short events.
const Recording& draw_sound(std::span<const Recording> sounds, Random& random);

/// Gains for the bins up to 8 kHz that are straight in dB between random knots, one an octave.
Eigen::ArrayXf draw_equaliser(int bins, double spread_db, double tilt_db_per_octave, Random& random);

/// Convolves `speech` with a room's response, and keeps its level.
void reverberate(Samples& speech, const Audio& response);

/// From a small office to a large meeting room.
Room draw_box(Random& random);
/// A talker at this azimuth, up to 3 m from a microphone that is well inside the room.
Position draw_mouth(const Room& room, const Position& microphone, double azimuth_deg, Random& random);

/// A track in which `speaker` reads on from sample `start` during the turns of `name`.
Samples speak_turns(const Recording& speaker, std::size_t start, const Timeline& turns,
                    const std::string& name, std::size_t length, int speed_percent = 100);
/// The turns in a stretch of a timeline, counted from its start.
Timeline window_of(Timeline turns, double from_s, double seconds);

/// Simulated rooms, and the noise and babble of a corpus.
class Acoustics {
 public:
  /// Simulates the rooms. `corpus` gives the noises, and must outlive this.
  explicit Acoustics(const Corpus& corpus);

  /// A room, to pass to `reverberate`.
  std::size_t draw_room(Random& random) const { return random.below(rooms_.size()); }
  /// `speech` from one of the room's places, at the level that it had.
  void reverberate(Samples& speech, std::size_t room, Random& random) const;
  /// Recorded noise, or coloured noise, at any level.
  Samples draw_noise(std::size_t length, int speed_percent, Random& random) const;
  /// Many people some way off, who are noise and not talkers, at any level.
  Samples draw_babble(std::size_t length, Random& random) const;

 private:
  const Corpus* corpus_;
  std::vector<std::vector<Audio>> rooms_;
  std::vector<Recording> babbles_;
};

/// Silences all but the samples from `start` to `end`, with fades of 10 ms at the cuts.
void keep_between(Samples& samples, std::size_t start, std::size_t end);

}  // namespace earshot::eval
