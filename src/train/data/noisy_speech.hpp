#pragma once

#include "train/data/noise_sources.hpp"

namespace earshot::train {

/// An example for the denoiser, with a row for each frame and, as a rule, a column for each band.
struct NoisySpeech {
  Matrix levels;
  Matrix snrs;
  Matrix patches;  ///< With a row for each patch of each frame.
  Matrix noisy_power;
  Matrix clean_power;
  Matrix dry_power;  ///< Of the clean speech without its late reverberation.
  // The real and the imaginary part of the clean spectrum times the noisy one's conjugate.
  Matrix along;
  Matrix across;    ///< In the fine bands.
  Matrix pitch_hz;  ///< 0 where the speech is unvoiced.
};

/// Mixes speech and noise, each through an equaliser of its own, at 16 kHz or at the full band. The speech
/// has a power of about 1 in each frame. The features, but not the powers, may have had a sudden change of
/// level.
class NoisySpeechMixer {
 public:
  /// `augmentation` must outlive this.
  explicit NoisySpeechMixer(const Augmentation& augmentation);

  NoisySpeech training_example(double seconds, double room_chance, Random& random) const;
  /// With the corpus's validation noises, if it has any.
  NoisySpeech validation_example(double seconds, double room_chance, Random& random) const;

 private:
  const Augmentation* augmentation_;
  NoiseSources training_noises_;
  NoiseSources validation_noises_;
};

}  // namespace earshot::train
