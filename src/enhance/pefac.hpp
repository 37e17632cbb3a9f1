#pragma once

#include <array>

#include "earshot/core/stft.hpp"
#include "enhance/pitch_model.hpp"

namespace earshot::enhance {

struct PitchCandidate {
  float log_hz = 0;
  float strength = 0;  ///< Against the best candidate's, from 0 to 1.
};

struct PitchEvidence {
  std::array<PitchCandidate, 3> candidates;  ///< The best first.
  VoicingFeatures features;
};

/// Gonzalez and Brookes, "A pitch estimation filter robust to high levels of noise", made causal.
/// Equation numbers are those of Krawczyk et al.
class Pefac {
 public:
  /// The axis runs in steps of 1% from 30 Hz, half the lowest pitch, to 10.5 times the highest, 400 Hz.
  static constexpr int kPitches = 192;
  static constexpr int kFilterTaps = 304;
  static constexpr int kAxisPoints = kPitches + kFilterTaps;

  /// 90 ms frames.
  static StftShape shape_for(int sample_rate_hz, double hop_ms);

  Pefac(int sample_rate_hz, StftShape shape, const Eigen::ArrayXf& speech_spectrum);

  /// R(q): the frame's power on the logarithmic axis.
  const Eigen::ArrayXf& to_log_axis(Spectrum spectrum);
  PitchEvidence analyze(Spectrum spectrum);
  void reset();

 private:
  void follow_average();
  void correlate();

  int bins_;
  float average_memory_;
  std::int64_t frames_ = 0;
  Eigen::ArrayXf bin_of_point_;
  Eigen::ArrayXf filter_;
  Eigen::ArrayXf smoothed_speech_;
  Eigen::ArrayXf power_;
  Eigen::ArrayXf log_axis_;
  Eigen::ArrayXf average_;
  Eigen::ArrayXf equaliser_;
  Eigen::ArrayXf salience_;
};

}  // namespace earshot::enhance
