#pragma once

#include <array>

#include "earshot/core/audio.hpp"
#include "train/corpus.hpp"

namespace earshot::train {

/// What happens to speech between a mouth and a file: rooms, microphones, noise and narrow bands.
class Acoustics {
 public:
  /// Simulates the rooms. `corpus` gives the noises, and must outlive this.
  explicit Acoustics(const Corpus& corpus);

  /// A room, to pass to `reverberate`.
  std::size_t draw_room(Random& random) const { return random.below(rooms_.size()); }
  /// `speech` from one of the room's places, at the level that it had.
  void reverberate(Samples& speech, std::size_t room, Random& random) const;
  /// Adds recorded noise, or coloured noise, at an SNR in this range against `kSpeechLevel`.
  void add_noise(Samples& samples, double min_snr_db, double max_snr_db, Random& random) const;
  /// Any of a room, a microphone, noise and a narrow band, each with its chance times `harshness`.
  void degrade(Samples& speech, double harshness, Random& random) const;

 private:
  const Corpus* corpus_;
  std::vector<std::vector<Audio>> rooms_;
};

/// A microphone's colour: a random second-order filter, as in Valin, "A Hybrid DSP/Deep Learning Approach to
/// Real-Time Full-Band Speech Enhancement".
class Colour {
 public:
  explicit Colour(Random& random);
  /// Filters `samples`, and keeps their level.
  void apply(Samples& samples) const;

 private:
  std::array<float, 4> coefficients_{};
};

/// Removes what lies above the telephone's 4 kHz.
void narrow_band(Samples& samples);

/// Silences all but the samples from `start` to `end`, with fades of 10 ms at the cuts.
void keep_between(Samples& samples, std::size_t start, std::size_t end);

}  // namespace earshot::train
