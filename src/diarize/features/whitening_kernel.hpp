#pragma once

#include <cstddef>

#include "core/simd/kernels.hpp"

namespace earshot::diarize {

/// The operands of `Whitening::apply`. Each has a row of `bins` for each entry.
struct WhiteningFrame {
  std::ptrdiff_t microphones;
  std::ptrdiff_t bins;
  const float* real;
  const float* imaginary;  ///< Null if it is zero.
  const float* observed;
  float* features;
  float* power;
};

template <Isa>
struct WhiteningKernel {
  static void run(const WhiteningFrame& frame);
};

}  // namespace earshot::diarize
