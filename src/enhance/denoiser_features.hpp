#pragma once

#include "earshot/core/stft.hpp"
#include "enhance/bands.hpp"
#include "enhance/noise_tracker.hpp"

namespace earshot::enhance {

inline constexpr double kFrameMs = 32;
inline constexpr double kNeuralHopMs = 16;

/// The frames whose bins come nearest to the fine bands, among those with a quick transform.
StftShape neural_shape(double sample_rate_hz);

/// What the network sees of a stream, whatever its level. Training and inference both use this.
class DenoiserFeatures {
 public:
  DenoiserFeatures();

  /// The share of each band's power that is above the tracker's noise, from `snrs()`. It may be below zero.
  static Bands::Values share_above_noise(const Bands::Values& snrs);

  /// Takes the next frame's band powers.
  void push(const Bands::Values& power);
  void reset();

  /// Their logarithms against the recent level.
  [[nodiscard]] const Bands::Values& levels() const { return levels_; }
  /// Their logarithms against the statistical tracker's noise, which holds for noises that training lacked.
  [[nodiscard]] const Bands::Values& snrs() const { return snrs_; }

 private:
  NoiseTracker tracker_;
  Eigen::ArrayXf power_;
  float level_ = 0;
  float level_rate_ = 1;
  Bands::Values levels_;
  Bands::Values snrs_;
};

}  // namespace earshot::enhance
