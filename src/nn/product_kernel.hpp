#pragma once

#include <cstddef>

#include "core/kernels.hpp"

namespace earshot::nn {

inline constexpr int kMaxInputs = 4096;

/// The operands of `PackedLinear`'s product. Rows are dense.
struct Product {
  std::ptrdiff_t rows;
  std::ptrdiff_t inputs;
  std::ptrdiff_t outputs;
  const float* input;
  const std::int16_t*
      weights;          ///< For each group of outputs and each pair of inputs: each output's two weights.
  const float* scales;  ///< Like the biases, for each output and on to the end of its group.
  const float* biases;
  float* output;
};

template <Isa>
struct ProductKernel {
  static void run(const Product& product);
};

}  // namespace earshot::nn
