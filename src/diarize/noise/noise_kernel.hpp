#pragma once

#include <cstddef>

#include "core/simd/kernels.hpp"

namespace earshot::diarize {

/// Of a noise's covariance, the eigenvectors that are followed: two fans, and an echo of each.
inline constexpr std::ptrdiff_t kMaxComponents = 4;

/// The operands of `NoiseWhitener::apply`. Each has a row of `bins` for each entry.
struct NoiseFrame {
  std::ptrdiff_t microphones;
  std::ptrdiff_t bins;
  std::ptrdiff_t components;
  float tolerance;
  const float* eigenvectors;  ///< `Features` for each component.
  const float* eigenvalues;
  const float* white_power;
  const float* reach;
  float* features;
  float* power;
};

template <Isa>
struct NoiseKernel {
  static void run(const NoiseFrame& frame);
};

}  // namespace earshot::diarize
