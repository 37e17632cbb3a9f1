#pragma once

#include <optional>

#include "earshot/core/audio.hpp"
#include "earshot/core/stft.hpp"
#include "enhance/harmonic_phase.hpp"
#include "enhance/noise_tracker.hpp"
#include "enhance/pitch_tracker.hpp"

namespace earshot::enhance {

/// Scales the bins of each frame to the estimated speech amplitudes. They keep their noisy phase.
class Suppressor {
 public:
  Suppressor(AudioFormat format, StftShape shape, double max_attenuation_db);

  /// Tracks the powers of noise and speech itself. Without a pitch, the phase-blind estimator works alone.
  void apply(Spectrum spectrum, const std::optional<Pitch>& pitch);
  /// Takes the speech's power to be this share of each bin's, and the noise's to be the rest.
  void apply(Spectrum spectrum, const Eigen::ArrayXf& share_of_power, const std::optional<Pitch>& pitch);

 private:
  void estimate(Spectrum spectrum, const std::optional<Pitch>& pitch, float trusted_phase_snr);
  void scale(Spectrum spectrum);

  float min_gain_;
  NoiseTracker noise_tracker_;
  Eigen::Index voiced_bins_;
  HarmonicPhase harmonic_phase_;
  Eigen::ArrayXf power_;
  Eigen::ArrayXf per_noise_;      ///< 1 / σ²
  Eigen::ArrayXf posterior_snr_;  ///< ζ
  Eigen::ArrayXf speech_share_;   ///< G = ξ / (μ + ξ)
  Eigen::ArrayXf root_snr_;       ///< sqrt(G ζ)
  Eigen::ArrayXf factor_;         ///< The amplitude over sqrt(G σ²).
  Eigen::ArrayXf along_speech_;
  Eigen::ArrayXf sensitive_factor_;
  Eigen::ArrayXf gain_;
  Eigen::ArrayXf last_speech_power_;
};

/// The phase-blind gains for bins whose power is speech by these shares. Training goes through it.
Eigen::ArrayXf phase_blind_gains(const Eigen::ArrayXf& share_of_power);

}  // namespace earshot::enhance
