#pragma once

#include <optional>

#include "train/data/data.hpp"

// What happens to speech between a mouth and a file. Every task draws from this, with chances of its own.

namespace earshot::train {

/// The chance that a recording has each effect.
struct Chances {
  double room = 0;
  double microphone = 0;
  double telephone = 0;   ///< About 300 to 3,400 Hz.
  double band_limit = 0;  ///< Otherwise: a low-pass or a high-pass anywhere.
  double gain_change = 0;
  double codec = 0;  ///< Or else clipping. On a telephone it is 2.5 times as likely.
  double noise = 0;
  double babble = 0;
  double music = 0;
  double min_snr_db = 5;  ///< Of each of those three, against `kSpeechLevel`.
  double max_snr_db = 30;
};

/// The gains of a microphone and a band, on the bins of `responses.hpp`.
Eigen::ArrayXf draw_response(const Chances& chances, bool is_telephone, Random& random);

/// The rooms and the sounds that recordings draw from. Threads may share it.
class Augmentation {
 public:
  /// `corpus` must outlive this.
  explicit Augmentation(const Corpus& corpus);

  [[nodiscard]] const Corpus& corpus() const { return *corpus_; }
  [[nodiscard]] const Acoustics& acoustics() const { return acoustics_; }

  /// These two are at any level. Noise is recorded or synthetic; without music in the corpus, that is noise
  /// too.
  Samples draw_noise(std::size_t length, Random& random) const;
  Samples draw_music(std::size_t length, Random& random) const;
  const Recording& draw_synthetic(Random& random) const {
    return synthetic_[random.below(synthetic_.size())];
  }

  /// `speech` as a recording of its own.
  Samples operator()(Samples speech, const Chances& chances, Random& random) const;

 private:
  const Corpus* corpus_;
  Acoustics acoustics_;
  std::vector<Recording> synthetic_;
};

/// The conditions of one recording, which its talkers share. In order: `place` each talker, add the
/// `background`, `filter` and `transmit`.
class Channel {
 public:
  /// Both must outlive this.
  Channel(const Augmentation& augmentation, const Chances& chances, Random& random);

  /// Puts a talker somewhere in the room, if there is one, at the level that they had.
  void place(Samples& speech) const;
  /// Any noise, babble and music.
  [[nodiscard]] Samples background(std::size_t length) const;
  /// The microphone, the band and the changes of gain. It is linear and has no delay, so it does to each part
  /// of a mixture what it does to the whole.
  void filter(Samples& samples) const;
  /// The codec or the clipping.
  void transmit(Samples& samples) const;
  /// All that follows `place`.
  void record(Samples& talkers) const;

 private:
  const Augmentation* augmentation_;
  Chances chances_;
  Random* random_;
  std::optional<std::size_t> box_;  ///< A room of `Acoustics`.
  double reverberation_s_ = 0;      ///< Of a statistical room, if that is the kind.
  bool is_telephone_;
  Audio response_;            ///< Of the microphone and the band; empty if they do nothing.
  std::vector<float> gains_;  ///< One a second, over and over; empty if it stays.
};

}  // namespace earshot::train
