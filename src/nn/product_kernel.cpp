#include "nn/product_kernel.hpp"

#include "core/lanes.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members are inline functions

namespace earshot::nn {
namespace {

using Index = std::ptrdiff_t;

/// A tile's sums fill most of the vector registers.
constexpr int kTileRows = kLanes == 16 ? 6 : 4;
constexpr int kTileVectors = kLanes == 16 ? 4 : 2;
constexpr Index kMaxBlockRows = 48;

/// Rows of input in 16 bits. They stay in the cache while the weights pass.
struct Block {
  static constexpr Index kRoom = Index{kTileRows} * kMaxInputs;

  Index first_row;
  Index rows;
  Index pairs;
  float scales[kMaxBlockRows];
  std::int16_t values[kRoom];
};

void quantise(const Product& product, Block& block) {
  const Index inputs = product.inputs;
  for (Index row = 0; row < block.rows; ++row) {
    const float* from = product.input + (block.first_row + row) * inputs;
    float energy = 1e-30F;
#pragma omp simd reduction(+ : energy)
    for (Index i = 0; i < inputs; ++i) energy += from[i] * from[i];
    block.scales[row] = __builtin_sqrtf(energy) / kUnitLength;
    const float factor = 1 / block.scales[row];
    std::int16_t* to = block.values + 2 * row * block.pairs;
    to[2 * block.pairs - 1] = 0;
    for (Index i = 0; i < inputs; ++i) to[i] = to_int16(from[i] * factor);
  }
}

template <int kVectors, int kRows>
void multiply_tile(const Product& product, const Block& block, Index first_row, Index first_column) {
  const Index pairs = block.pairs;
  const std::int16_t* inputs = block.values + 2 * first_row * pairs;
  const std::int16_t* weights[kVectors];
  for (Index vector = 0; vector < kVectors; ++vector) {
    const Index column = first_column + vector * kLanes;
    weights[vector] = product.weights + 2 * (column / kGroup * kGroup * pairs + column % kGroup);
  }
  Ints sums[kRows][kVectors] = {};
  for (Index pair = 0; pair < pairs; ++pair) {
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
      const Ints factor = Ints{} + load<std::int32_t>(inputs + 2 * (row * pairs + pair));
#pragma GCC unroll 8
      for (int vector = 0; vector < kVectors; ++vector)
        sums[row][vector] =
            add_products(sums[row][vector], factor, load<Ints>(weights[vector] + 2 * pair * kGroup));
    }
  }
#pragma GCC unroll 8
  for (int row = 0; row < kRows; ++row) {
    float* output = product.output + (block.first_row + first_row + row) * product.outputs;
#pragma GCC unroll 8
    for (Index vector = 0; vector < kVectors; ++vector) {
      const Index column = first_column + vector * kLanes;
      const Floats scales = load<Floats>(product.scales + column) * block.scales[first_row + row];
      store(to_floats(sums[row][vector]) * scales + load<Floats>(product.biases + column), output + column,
            product.outputs - column);
    }
  }
}

/// Covers the columns from `column` on with tiles of this width, and what is left with narrower ones.
template <int kVectors>
void multiply_columns(const Product& product, const Block& block, Index column) {
  for (; column + Index{kVectors - 1} * kLanes < product.outputs; column += Index{kVectors} * kLanes) {
    Index row = 0;
    for (; row + kTileRows <= block.rows; row += kTileRows)
      multiply_tile<kVectors, kTileRows>(product, block, row, column);
    for (; row < block.rows; ++row) multiply_tile<kVectors, 1>(product, block, row, column);
  }
  if constexpr (kVectors > 1) multiply_columns<kVectors - 1>(product, block, column);
}

}  // namespace

template <>
void ProductKernel<kIsa>::run(const Product& product) {
  Block block;
  block.pairs = (product.inputs + 1) / 2;
  const Index fit = Block::kRoom / (2 * block.pairs) / kTileRows * kTileRows;
  const Index most = fit < kMaxBlockRows ? fit : kMaxBlockRows;
  for (block.first_row = 0; block.first_row < product.rows; block.first_row += block.rows) {
    block.rows = product.rows - block.first_row < most ? product.rows - block.first_row : most;
    quantise(product, block);
    multiply_columns<kTileVectors>(product, block, 0);
  }
}

}  // namespace earshot::nn

// NOLINTEND(modernize-avoid-c-arrays)
