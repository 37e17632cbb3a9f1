#pragma once

#include <cstddef>

#include "core/kernels.hpp"

namespace earshot::diarize {

inline constexpr float kConcentrationScale = 256;

/// The operands of `WatsonTable::evaluate`.
struct WatsonFrame {
  std::ptrdiff_t microphones;
  std::ptrdiff_t bins;
  std::ptrdiff_t classes;
  /// For each group of bins and each class, pairs for each bin: each microphone's real and imaginary part of
  /// the centroid, and then the concentration and the log normaliser.
  const std::int16_t* entries;
  const float* features;
  float* likelihoods;
};

template <Isa>
struct WatsonKernel {
  static void run(const WatsonFrame& frame);
};

}  // namespace earshot::diarize
