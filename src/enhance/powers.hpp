#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complex>
#include <span>

namespace earshot::enhance {

/// Below any recorded power, and far enough above zero that ratios to it stay finite.
inline constexpr float kPowerFloor = 1e-16F;

/// The weight that a recursive average keeps of its past at each hop.
inline float memory_for(double time_constant_s, double hop_s) {
  return static_cast<float>(std::exp(-hop_s / time_constant_s));
}

/// Fills `power` with the power of the first bins, summed over channels of `bins` each.
inline void sum_channel_powers(std::span<const std::complex<float>> spectrum, Eigen::Index bins,
                               Eigen::ArrayXf& power) {
  power.setZero();
  for (; !spectrum.empty(); spectrum = spectrum.subspan(bins)) {
    for (Eigen::Index bin = 0; bin < power.size(); ++bin) power[bin] += std::norm(spectrum[bin]);
  }
}

}  // namespace earshot::enhance
