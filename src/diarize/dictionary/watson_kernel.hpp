#pragma once

#include <cstddef>

#include "core/simd/kernels.hpp"

namespace earshot::diarize {

inline constexpr float kConcentrationScale = 256;

/// How an instruction set holds unit vectors: in words of bytes if it `multiplies_bytes`, or else of 16 bits.
struct WatsonLayout {
  bool in_bytes;

  [[nodiscard, gnu::always_inline]] constexpr float unit() const { return in_bytes ? INT8_MAX : kUnitLength; }
  /// Each microphone has its real part, and then its imaginary part.
  [[nodiscard, gnu::always_inline]] constexpr std::ptrdiff_t words(std::ptrdiff_t microphones) const {
    return in_bytes ? (microphones + 1) / 2 : microphones;
  }
};

/// The operands of `WatsonTable::evaluate`.
struct WatsonFrame {
  std::ptrdiff_t microphones;
  std::ptrdiff_t bins;
  std::ptrdiff_t classes;
  /// For each group of bins and each class, rows with a word for each bin: those of the centroid, and then
  /// the concentration and the log normaliser in 16 bits each.
  const std::int32_t* entries;
  const float* features;
  float* likelihoods;
};

template <Isa>
struct WatsonKernel {
  static void run(const WatsonFrame& frame);
};

}  // namespace earshot::diarize
