#pragma once

#include <cstddef>

#include "core/simd/kernels.hpp"

namespace earshot::nn {

inline constexpr int kMaxInputs = 4096;

/// Keeps the roots of a norm or a deviation away from zero.
inline constexpr float kVarianceFloor = 1e-5F;

/// A `PackedLinear`'s tables. Those with an entry for each output go on to the end of its group.
struct Packed {
  std::ptrdiff_t inputs;
  std::ptrdiff_t outputs;
  bool in_bytes;          ///< A word holds four weights of consecutive inputs, and not two.
  std::int32_t* words;    ///< For each group of outputs and each word of inputs: each output's word.
  std::int32_t* offsets;  ///< What each output's sum starts from; with AVX2, a row of those for each run.
  float* scales;
  const float* biases;
};

/// Fills a layer's tables from its weights, which have a row for each input.
struct Packing {
  Packed layer;
  const float* weights;
};

/// Rows are dense. `output` may be the memory of `residual`.
struct Product {
  Packed layer;
  std::ptrdiff_t rows;
  const float* input;
  bool normalizes;        ///< Whether each row of the input is first scaled to a mean square of 1.
  const float* residual;  ///< Is added to the result, unless it is null.
  float* output;
};

template <Isa>
struct ProductKernel {
  static void run(const Packing& packing);
  static void run(const Product& product);
};

}  // namespace earshot::nn
