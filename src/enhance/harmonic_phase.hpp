#pragma once

#include <Eigen/Core>
#include <complex>
#include <span>

namespace earshot::enhance {

/// Compares how each bin's phase turned since the last frame with how voiced speech would have turned it.
///
/// A bin follows its nearest harmonic (Krawczyk et al., eq. 3). Eq. 4 offsets the bins around a harmonic by
/// the window's phase. That offset is the same in both frames, so they all turn as the harmonic does (section
/// 6).
class HarmonicPhase {
 public:
  /// It covers the first `bins` of each channel.
  HarmonicPhase(int bins, int channels, double bin_hz, double hop_s);

  /// Takes the next frame and returns cos Δφ of eq. 12 for each bin.
  const Eigen::ArrayXf& agreement(std::span<const std::complex<float>> spectrum, float pitch_hz);
  void reset() { previous_.setZero(); }

 private:
  void predict(float pitch_hz);

  float bin_hz_;
  float radians_per_hz_;
  float pitch_hz_ = 0;
  Eigen::ArrayXXcf previous_;
  Eigen::ArrayXcf turn_back_;  ///< Undoes the model's turn.
  Eigen::ArrayXcf turn_;
  Eigen::ArrayXf agreement_;
};

}  // namespace earshot::enhance
