#pragma once

#include <cstddef>

#include "core/simd/kernels.hpp"

namespace earshot::nn {

/// The operands of the filter and the gate in `EigenBackend::temporal_block`.
struct Gate {
  std::ptrdiff_t steps;
  std::ptrdiff_t channels;     ///< Of the output. An input row has twice as many.
  const float* const* inputs;  ///< For each step: the rows before, now and after.
  const float* taps;           ///< A row for each of those.
  float* output;
};

template <Isa>
struct GateKernel {
  static void run(const Gate& gate);
};

}  // namespace earshot::nn
