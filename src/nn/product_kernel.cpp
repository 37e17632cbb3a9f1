#include "nn/product_kernel.hpp"

#include "core/simd/lanes.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members are inline functions

namespace earshot::nn {
namespace {

/// A tile's sums fill most of the vector registers.
constexpr int kTileRows = kLanes == 16 ? 6 : 4;
constexpr int kTileVectors = kLanes == 16 ? 4 : 2;
/// The scales of this many rows are worked out together, in the lanes of one vector.
constexpr int kScaledRows = kLanes == 16 ? 12 : kLanes;
constexpr Index kMaxBlockRows = 48;
constexpr float kTiny = 1e-30F;

/// What 1 stands for in a vector's whole numbers. In bytes it gets a peak of 127, and else `kUnitLength`.
template <class Factors>
Floats step_for(Floats energy, Floats peak) {
  return Factors::kInWord == 4 ? (peak + kTiny) / INT8_MAX : root(energy + kTiny) / kUnitLength;
}

constexpr Index divided_up(Index count, Index by) { return (count + by - 1) / by; }

std::int32_t* words_of(const Packed& layer, Index words, Index column) {
  return layer.words + column / kGroup * kGroup * words + column % kGroup;
}

template <class Factors>
void pack(const Packed& layer, const float* weights) {
  const Index words = divided_up(layer.inputs, Factors::kInWord);
  for (Index column = 0; column < layer.outputs; column += kLanes) {
    const auto row = [&](Index input) {
      return input < layer.inputs ? load(weights + input * layer.outputs + column, layer.outputs - column)
                                  : Floats{};
    };
    Floats energy{};
    Floats peak{};
    for (Index input = 0; input < layer.inputs; ++input) {
      energy += row(input) * row(input);
      peak = larger(peak, magnitude(row(input)));
    }
    const Floats step = step_for<Factors>(energy, peak);
    const Floats per_step = 1 / step;
    Ints offsets{};
    for (Index word = 0; word < words; ++word) {
      const Ints packed =
          to_words<Factors>([&](Index part) { return row(word * Factors::kInWord + part) * per_step; });
      store(packed, words_of(layer, words, column) + word * kGroup);
      offsets = less_offset<Factors>(offsets, packed);
    }
    store(offsets, layer.offsets + column);
    // Weights whose energy overflows leave no finite scale.
    store(step + 0 * energy, layer.scales + column);
  }
}

/// Rows of input as whole numbers. They stay in the cache while the weights pass.
struct Block {
  static constexpr Index kRoom = Index{kTileRows} * kMaxInputs / 2;

  Index first_row;
  Index rows;
  Index words;   ///< In a row.
  Index stride;  ///< From row to row, in words.
  float scales[kMaxBlockRows];
  std::int32_t* values;
};

/// Passes each vector of each of some rows to `take(row, column, values)`.
template <int kRows, class Take>
[[gnu::always_inline]] inline void for_each_vector(const float* rows, Index columns, Take take) {
  Index column = 0;
  for (; column + kLanes <= columns; column += kLanes) {
#pragma GCC unroll 16
    for (Index row = 0; row < kRows; ++row) take(row, column, load<Floats>(rows + row * columns + column));
  }
  if (column == columns) return;
#pragma GCC unroll 16
  for (Index row = 0; row < kRows; ++row)
    take(row, column, load(rows + row * columns + column, columns - column));
}

template <class Factors, int kRows>
void quantise(const Product& product, Block& block, Index first) {
  const Index inputs = product.layer.inputs;
  const float* from = product.input + (block.first_row + first) * inputs;
  Floats energies[kLanes] = {};
  Floats peaks[kLanes] = {};
  for_each_vector<kRows>(from, inputs, [&](Index row, Index /*column*/, Floats values) {
    energies[row] = add_square(energies[row], values);
    peaks[row] = larger(peaks[row], magnitude(values));
  });
  const Floats energy = sum_each(energies);
  const Floats step = step_for<Factors>(
      energy, combine_each(peaks, [](Floats left, Floats right) { return larger(left, right); }));
  const Floats scales =
      product.normalizes ? step / root(energy / static_cast<float>(inputs) + kVarianceFloor) : step;
  __builtin_memcpy(block.scales + first, &scales, kRows * sizeof(float));
  float per_step[kLanes];
  store(1 / step, per_step);
  const Index stride = block.stride;
  std::int32_t* to = block.values + first * stride;
  for_each_vector<kRows>(from, inputs, [&](Index row, Index column, Floats values) {
    store(Factors::narrowed(rounded(values * per_step[row], Factors::kOffset)),
          to + row * stride + column / Factors::kInWord);
  });
}

template <class Factors, int kVectors, int kRows>
[[gnu::always_inline]] inline void multiply_tile(const Product& product, const Block& block, Index first_row,
                                                 Index first_column) {
  const Packed& layer = product.layer;
  const Index stride = block.stride;
  const std::int32_t* inputs = block.values + first_row * stride;
  const std::int32_t* weights[kVectors];
  Ints sums[kRows][kVectors];
#pragma GCC unroll 8
  for (Index vector = 0; vector < kVectors; ++vector) {
    weights[vector] = words_of(layer, block.words, first_column + vector * kLanes);
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row)
      sums[row][vector] = load<Ints>(layer.offsets + first_column + vector * kLanes);
  }
  Index word = 0;
  do {
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
      const Ints factor = Ints{} + load<std::int32_t>(inputs + row * stride + word);
#pragma GCC unroll 8
      for (int vector = 0; vector < kVectors; ++vector)
        sums[row][vector] =
            Factors::multiply_add(sums[row][vector], factor, load<Ints>(weights[vector] + word * kGroup));
    }
  } while (++word < block.words);
  const Index outputs = layer.outputs;
  const Index corner = (block.first_row + first_row) * outputs + first_column;
  const float* residual = product.residual;
  float* output = product.output;
#pragma GCC unroll 8
  for (Index vector = 0; vector < kVectors; ++vector) {
    const Index column = first_column + vector * kLanes;
    const Index count = vector + 1 < kVectors ? kLanes : outputs - column;
    const auto scales = load<Floats>(layer.scales + column);
    const auto biases = load<Floats>(layer.biases + column);
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
      const Index at = corner + row * outputs + vector * kLanes;
      Floats result = to_floats(sums[row][vector]) * (scales * block.scales[first_row + row]) + biases;
      if (residual != nullptr) result += load(residual + at, count);
      store(result, output + at, count);
    }
  }
}

/// Covers the rows from `row` on with tiles of this height, and what is left with a lower one.
template <class Factors, int kVectors, int kRows = kTileRows>
[[gnu::noinline]] void multiply_rows(const Product& product, const Block& block, Index row, Index column) {
  for (; row + kRows <= block.rows; row += kRows)
    multiply_tile<Factors, kVectors, kRows>(product, block, row, column);
  if constexpr (kRows > 1) {
    if (row < block.rows) multiply_rows<Factors, kVectors, kRows / 2>(product, block, row, column);
  }
}

/// The same for the columns.
template <class Factors, int kVectors = kTileVectors>
void multiply_columns(const Product& product, const Block& block, Index column) {
  for (; column + Index{kVectors - 1} * kLanes < product.layer.outputs; column += Index{kVectors} * kLanes)
    multiply_rows<Factors, kVectors>(product, block, 0, column);
  if constexpr (kVectors > 1) multiply_columns<Factors, kVectors - 1>(product, block, column);
}

template <class Factors>
void multiply(const Product& product) {
  Block block;
  block.words = divided_up(product.layer.inputs, Factors::kInWord);
  block.stride = divided_up(product.layer.inputs, kLanes) * kLanes / Factors::kInWord;
  const Index fit = Block::kRoom / block.stride / kTileRows * kTileRows;
  const Index most = fit < kMaxBlockRows ? fit : kMaxBlockRows;
  // No more stack than the rows need, since an audio thread has little.
  const Index words = (product.rows < most ? product.rows : most) * block.stride;
  block.values = static_cast<std::int32_t*>(__builtin_alloca_with_align(words * sizeof(std::int32_t), 512));
  for (block.first_row = 0; block.first_row < product.rows; block.first_row += block.rows) {
    block.rows = product.rows - block.first_row < most ? product.rows - block.first_row : most;
    Index row = 0;
    for (; row + kScaledRows <= block.rows; row += kScaledRows)
      quantise<Factors, kScaledRows>(product, block, row);
    for (; row < block.rows; ++row) quantise<Factors, 1>(product, block, row);
    multiply_columns<Factors>(product, block, 0);
  }
}

}  // namespace

template <>
void ProductKernel<kIsa>::run(const Packing& packing) {
  (packing.layer.in_bytes ? pack<Bytes> : pack<Halves>)(packing.layer, packing.weights);
}

template <>
void ProductKernel<kIsa>::run(const Product& product) {
  (product.layer.in_bytes ? multiply<Bytes> : multiply<Halves>)(product);
}

}  // namespace earshot::nn

// NOLINTEND(modernize-avoid-c-arrays)
