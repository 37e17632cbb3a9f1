#include "nn/matrix_product.hpp"

#include <array>
#include <experimental/simd>

namespace earshot::nn {
namespace {

namespace stdx = std::experimental;
using Lanes = stdx::native_simd<float>;
using Eigen::Index;

/// A tile's sums fill three quarters of the vector registers.
constexpr int kTileRows = 6;
constexpr int kTileVectors = Lanes::size() == 16 ? 4 : 2;
/// These rows of input stay in the cache while the weights pass.
constexpr Index kBlockRows = 16L * kTileRows;

struct Operands {
  const Eigen::Ref<const Matrix>& input;
  const Matrix& weight;
  const Matrix& bias;
  Eigen::Ref<Matrix>& output;
};

template <class Vector, int kVectors, int kRows>
void multiply_tile(const Operands& operands, Index first_row, Index column) {
  std::array<std::array<Vector, kVectors>, kRows> sums;
  const auto load = [](const float* from, int vector) {
    return Vector(from + vector * Vector::size(), stdx::element_aligned);
  };
  for (auto& row : sums) {
    for (int vector = 0; vector < kVectors; ++vector) row[vector] = load(&operands.bias(0, column), vector);
  }
  const float* weights = &operands.weight(0, column);
  const float* inputs = operands.input.row(first_row).data();
  for (Index left = operands.weight.rows(); left > 0; --left, ++inputs, weights += operands.weight.cols()) {
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
      const Vector factor = inputs[row * operands.input.outerStride()];
#pragma GCC unroll 8
      for (int vector = 0; vector < kVectors; ++vector) sums[row][vector] += factor * load(weights, vector);
    }
  }
  for (int row = 0; row < kRows; ++row) {
    for (int vector = 0; vector < kVectors; ++vector)
      sums[row][vector].copy_to(&operands.output(first_row + row, column) + vector * Vector::size(),
                                stdx::element_aligned);
  }
}

/// Covers as many columns from `column` on as whole tiles of this width can, and returns the next.
template <class Vector, int kVectors>
Index multiply_columns(const Operands& operands, Index first_row, Index end_row, Index column) {
  constexpr Index kWidth = kVectors * Vector::size();
  for (; column + kWidth <= operands.weight.cols(); column += kWidth) {
    Index row = first_row;
    for (; row + kTileRows <= end_row; row += kTileRows)
      multiply_tile<Vector, kVectors, kTileRows>(operands, row, column);
    for (; row < end_row; ++row) multiply_tile<Vector, kVectors, 1>(operands, row, column);
  }
  return column;
}

}  // namespace

void multiply_and_add(const Eigen::Ref<const Matrix>& input, const Matrix& weight, const Matrix& bias,
                      Eigen::Ref<Matrix> output) {
  const Operands operands{input, weight, bias, output};
  for (Index first = 0; first < input.rows(); first += kBlockRows) {
    const Index end = std::min(first + kBlockRows, input.rows());
    Index column = multiply_columns<Lanes, kTileVectors>(operands, first, end, 0);
    column = multiply_columns<Lanes, 1>(operands, first, end, column);
    multiply_columns<stdx::simd<float, stdx::simd_abi::scalar>, 1>(operands, first, end, column);
  }
}

}  // namespace earshot::nn
