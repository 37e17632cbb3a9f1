#include "nn/product_kernel.hpp"

#include "core/simd/dot_products.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members are inline functions

namespace earshot::nn {
namespace {

/// A tile's sums fill most of the vector registers.
constexpr int kTileRows = kIsa == Isa::kBaseline ? 4 : 6;
constexpr int kTileVectors = kIsa == Isa::kAvx512Vnni || kIsa == Isa::kNeonDot ? 4 : 2;
/// The scales of this many rows are worked out together, in the lanes of one vector.
constexpr int kScaledRows = kLanes == 16 ? 12 : kLanes;
constexpr Index kMaxBlockRows = 48;
constexpr float kTiny = 1e-30F;

/// Where sums are taken in runs: the largest weight, and the greatest lengths of the weights in one sum
/// and of the inputs in one run. Rounding adds under 3 to a length, so by Cauchy-Schwarz each sum fits in 16
/// bits.
constexpr float kRunPeak = 64;
constexpr float kRunWeightsLength = 125;
constexpr float kRunInputsLength = 252;
constexpr Index kRunInputs = Index{4} * kRunWords;

/// The quantisation step of a vector. In bytes it gets a peak of 127, and else a length of `kUnitLength`.
template <class Factors>
Floats step_for(Floats energy, Floats peak) {
  return Factors::kInWord == 4 ? (peak + kTiny) / INT8_MAX : root(energy + kTiny) / kUnitLength;
}

constexpr Index divided_up(Index count, Index by) { return (count + by - 1) / by; }

std::int32_t* words_of(const Packed& layer, Index words, Index column) {
  return layer.words + column / kGroup * kGroup * words + column % kGroup;
}

template <class Factors>
std::int32_t* offsets_of(const Packed& layer, Index word, Index column) {
  return layer.offsets +
         (Factors::kSumsInRuns ? word / kRunWords * divided_up(layer.outputs, kGroup) * kGroup : 0) + column;
}

/// The quantisation step of the weights of some outputs, which `row(input)` gives.
template <class Factors, class Row>
Floats step_of_weights(Index inputs, Row row) {
  Floats energy{};
  Floats peak{};
  Floats run_energy{};
  for (Index first = 0; first < inputs; first += kRunInputs) {
    Floats halves[2] = {};
    for (Index input = first; input < first + kRunInputs; ++input) {
      halves[input / 2 % 2] += row(input) * row(input);
      peak = larger(peak, magnitude(row(input)));
    }
    energy += halves[0] + halves[1];
    run_energy = larger(run_energy, larger(halves[0], halves[1]));
  }
  const Floats step = Factors::kSumsInRuns
                          ? larger((peak + kTiny) / kRunPeak, root(run_energy) / kRunWeightsLength)
                          : step_for<Factors>(energy, peak);
  return step + 0 * energy;  // so that weights whose energy overflows leave no finite scale
}

template <class Factors>
void pack(const Packed& layer, const float* weights) {
  const Index words = divided_up(layer.inputs, Factors::kInWord);
  for (Index column = 0; column < layer.outputs; column += kLanes) {
    const auto row = [&](Index input) {
      return input < layer.inputs ? load(weights + input * layer.outputs + column, layer.outputs - column)
                                  : Floats{};
    };
    const Floats step = step_of_weights<Factors>(layer.inputs, row);
    const Floats per_step = 1 / step;
    Ints offsets{};
    for (Index word = 0; word < words; ++word) {
      const Ints packed =
          to_words<Factors>([&](Index part) { return row(word * Factors::kInWord + part) * per_step; });
      store(packed, words_of(layer, words, column) + word * kGroup);
      offsets =
          less_offset<Factors>(Factors::kSumsInRuns && word % kRunWords == 0 ? Ints{} : offsets, packed);
      store(offsets, offsets_of<Factors>(layer, word, column));
    }
    store(step, layer.scales + column);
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

/// Passes each vector of each of some rows, from column `first` to `end`, to `take(row, column, values)`.
template <int kRows, class Take>
[[gnu::always_inline]] inline void for_each_vector(const float* rows, Index columns, Index first, Index end,
                                                   Take take) {
  Index column = first;
  for (; column + kLanes <= end; column += kLanes) {
#pragma GCC unroll 16
    for (Index row = 0; row < kRows; ++row) take(row, column, load<Floats>(rows + row * columns + column));
  }
  if (column == end) return;
#pragma GCC unroll 16
  for (Index row = 0; row < kRows; ++row)
    take(row, column, load(rows + row * columns + column, end - column));
}

/// Lane n of each is about row n.
struct RowSizes {
  Floats energy;
  Floats step;  ///< Of quantisation.
};

template <class Factors, int kRows>
[[gnu::always_inline]] inline RowSizes measure(const float* rows, Index inputs) {
  const auto largest_of_each = [](Floats* vectors) {
    return combine_each(vectors, [](Floats left, Floats right) { return larger(left, right); });
  };
  Floats peaks[kLanes] = {};
  Floats energy{};
  Floats run_energy{};
  for (Index first = 0, end = 0; first < inputs; first = end) {
    end = Factors::kSumsInRuns && first + kRunInputs < inputs ? first + kRunInputs : inputs;
    Floats energies[kLanes] = {};
    for_each_vector<kRows>(rows, inputs, first, end, [&](Index row, Index /*column*/, Floats values) {
      energies[row] = add_square(energies[row], values);
      peaks[row] = larger(peaks[row], magnitude(values));
    });
    const Floats sums = sum_each(energies);
    energy += sums;
    run_energy = larger(run_energy, sums);
  }
  const Floats step = step_for<Factors>(energy, largest_of_each(peaks));
  return {energy, Factors::kSumsInRuns ? larger(step, root(run_energy) / kRunInputsLength) : step};
}

template <class Factors, int kRows>
void quantise(const Product& product, Block& block, Index first) {
  const Index inputs = product.layer.inputs;
  const float* from = product.input + (block.first_row + first) * inputs;
  const auto [energy, step] = measure<Factors, kRows>(from, inputs);
  const Floats scales =
      product.normalizes ? step / root(energy / static_cast<float>(inputs) + kVarianceFloor) : step;
  __builtin_memcpy(block.scales + first, &scales, kRows * sizeof(float));
  float per_step[kLanes];
  store(1 / step, per_step);
  const Index stride = block.stride;
  std::int32_t* to = block.values + first * stride;
  for_each_vector<kRows>(from, inputs, 0, inputs, [&](Index row, Index column, Floats values) {
    store(Factors::narrowed(rounded(values * per_step[row], Factors::kOffset)),
          to + row * stride + column / Factors::kInWord);
  });
}

/// The integer sums of a tile over the words from `first` to `end`.
template <class Factors, int kVectors, int kRows>
[[gnu::always_inline]] inline void sum_words(const Packed& layer, const Block& block, Index first_row,
                                             Index first_column, Index first, Index end,
                                             Ints (&sums)[kRows][kVectors]) {
  const Index stride = block.stride;
  const std::int32_t* inputs = block.values + first_row * stride;
  const std::int32_t* weights[kVectors];
#pragma GCC unroll 8
  for (Index vector = 0; vector < kVectors; ++vector) {
    weights[vector] = words_of(layer, block.words, first_column + vector * kLanes);
    const auto offsets = load<Ints>(offsets_of<Factors>(layer, first, first_column + vector * kLanes));
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) sums[row][vector] = offsets;
  }
  Index word = first;
  do {
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
      const Ints factor = Ints{} + load<std::int32_t>(inputs + row * stride + word);
#pragma GCC unroll 8
      for (int vector = 0; vector < kVectors; ++vector)
        sums[row][vector] =
            Factors::multiply_add(sums[row][vector], factor, load<Ints>(weights[vector] + word * kGroup));
    }
  } while (++word < end);
}

template <class Factors, int kVectors, int kRows>
[[gnu::always_inline]] inline void multiply_tile(const Product& product, const Block& block, Index first_row,
                                                 Index first_column) {
  const Packed& layer = product.layer;
  Ints sums[kRows][kVectors] = {};
  if constexpr (Factors::kSumsInRuns) {
    for (Index first = 0; first < block.words; first += kRunWords) {
      Ints run[kRows][kVectors];
      sum_words<Factors>(layer, block, first_row, first_column, first,
                         first + kRunWords < block.words ? first + kRunWords : block.words, run);
#pragma GCC unroll 24
      for (int at = 0; at < kRows * kVectors; ++at)
        sums[at / kVectors][at % kVectors] += widened(run[at / kVectors][at % kVectors]);
    }
  } else {
    sum_words<Factors>(layer, block, first_row, first_column, 0, block.words, sums);
  }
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
  (packing.layer.in_bytes ? pack<Int8> : pack<Int16>)(packing.layer, packing.weights);
}

template <>
void ProductKernel<kIsa>::run(const Product& product) {
  (product.layer.in_bytes ? multiply<Int8> : multiply<Int16>)(product);
}

}  // namespace earshot::nn

// NOLINTEND(modernize-avoid-c-arrays)
