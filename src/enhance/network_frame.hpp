#pragma once

#include "enhance/denoiser_network.hpp"
#include "enhance/phase_features.hpp"
#include "enhance/pitch_tracker.hpp"

namespace earshot::enhance {

/// What goes into the networks for one frame, and what comes out.
struct NetworkFrame {
  Bands::Values power;
  Bands::Values levels;
  Bands::Values snrs;
  PhaseFeatures::Values phases = PhaseFeatures::Values::Zero();
  Bands::Values log_snr;
  Bands::Values dryness = Bands::Values::Zero();
  Bands::Values phase_shifts = Bands::Values::Zero();
  Eigen::Array<float, kSpeechColumn + 1, 1> voice;

  [[nodiscard]] Pitch pitch() const;
  [[nodiscard]] float speech_probability() const;
};

}  // namespace earshot::enhance
