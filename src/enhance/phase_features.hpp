#pragma once

#include <complex>
#include <span>

#include "enhance/bands.hpp"

namespace earshot::enhance {

/// How the phase runs in the fine bands: the cosine and the sine of its step from the last frame, less that
/// of a tone at the band's middle, and of its step from the bin below. Training and inference both use this.
class PhaseFeatures {
 public:
  static constexpr int kCount = 4;
  using Values = Eigen::Array<float, Bands::kFine, kCount>;

  PhaseFeatures(int bins, int channels, double bin_hz, double hop_s);

  /// Takes the next frame. Channels count by their powers.
  void push(std::span<const std::complex<float>> spectrum, Values& values);

 private:
  Bands bands_;
  Eigen::Array<std::complex<float>, Bands::kFine, 1> turn_back_;
  Eigen::ArrayXXcf previous_;
  Eigen::ArrayXcf over_time_;
  Eigen::ArrayXcf over_frequency_;
  Eigen::ArrayXf part_;
};

}  // namespace earshot::enhance
