#pragma once

#include "core/arrays.hpp"
#include "train/data/augmentation.hpp"

namespace earshot::train {

/// An example for the denoiser: a row for each frame, and in the first three, a column for each band.
struct NoisySpeech {
  Matrix noisy_power;
  Matrix clean_power;
  Matrix cross_power;  ///< The real part of the clean spectrum times the noisy one's conjugate.
  Matrix pitch_hz;     ///< 0 where the speech is unvoiced.
};

/// Mixes speech and noise, each through an equaliser of its own. The speech has a power of about 1 in each
/// frame.
class NoisySpeechMixer {
 public:
  /// `augmentation` must outlive this.
  explicit NoisySpeechMixer(const Augmentation& augmentation) : augmentation_(&augmentation) {}

  NoisySpeech training_example(double seconds, Random& random) const;
  NoisySpeech validation_example(double seconds, Random& random) const;

 private:
  Samples draw_noise(std::size_t length, Random& random) const;
  NoisySpeech mix(Samples speech, Random& random) const;

  const Augmentation* augmentation_;
};

}  // namespace earshot::train
