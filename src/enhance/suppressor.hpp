#pragma once

#include <optional>

#include "earshot/core/audio.hpp"
#include "earshot/core/stft.hpp"
#include "enhance/harmonic_phase.hpp"
#include "enhance/noise_tracker.hpp"
#include "enhance/pitch_tracker.hpp"

namespace earshot::enhance {

/// Finds the gains, up to 1, that take the bins of each frame to the estimated speech amplitudes. They are
/// valid until the next frame.
class Suppressor {
 public:
  Suppressor(AudioFormat format, StftShape shape);

  /// Tracks the powers of noise and speech itself. Without a pitch, the phase-blind estimator works alone.
  const Eigen::ArrayXf& gains(Spectrum spectrum, const std::optional<Pitch>& pitch);
  /// Takes the speech's power to be this share of each bin's, and the noise's to be the rest.
  const Eigen::ArrayXf& gains(Spectrum spectrum, const Eigen::ArrayXf& share_of_power,
                              const std::optional<Pitch>& pitch);
  void reset();

 private:
  void estimate(Spectrum spectrum, const std::optional<Pitch>& pitch, float trusted_phase_snr);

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
