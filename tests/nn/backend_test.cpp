#include "nn/eigen_backend.hpp"
#include "support/isas.hpp"
#include "support/support.hpp"

namespace earshot::nn {
namespace {

void for_each_kernel(const std::function<void(Factors, Isa)>& check) {
  for (const Isa isa : supported_isas()) {
    SCOPED_TRACE(static_cast<int>(isa));
    for (const Factors factors : {Factors::kFine, Factors::kCoarse}) check(factors, isa);
  }
}

TEST(PackedLinear, IsEigensProductAtAnyShapeWithEachInstructionSet) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const auto size = [&] { return static_cast<Eigen::Index>(1 + random() % 150); };
    const Matrix input = Matrix::Random(size(), size());
    const Matrix weight = Matrix::Random(input.cols(), size());
    const Matrix bias = Matrix::Random(1, weight.cols());
    const Matrix expected = input.lazyProduct(weight).rowwise() + bias.row(0);
    const Matrix of_normalized = EigenBackend::normalize(input).lazyProduct(weight).rowwise() + bias.row(0);
    for_each_kernel([&](Factors factors, Isa isa) {
      const float coarse_tolerance = isa == Isa::kAvx2 ? 0.025F : 0.012F;
      const float tolerance = factors == Factors::kCoarse && isa != Isa::kBaseline ? coarse_tolerance : 3e-4F;
      const PackedLinear layer(weight, bias, factors, isa);
      Matrix output(expected.rows(), expected.cols());
      layer.apply(as_span(input), as_span(output));
      EXPECT_LT((output - expected).norm(), tolerance * expected.norm());
      layer.add_to(as_span(input), as_span(output));
      EXPECT_LT((output / 2 - expected).norm(), tolerance * expected.norm());
      layer.apply_normalized(as_span(input), as_span(output));
      EXPECT_LT((output - of_normalized).norm(), tolerance * of_normalized.norm());
    });
  }
}

TEST(PackedLinear, ARowsResultDoesNotDependOnTheRowsAroundIt) {
  const Matrix input = Matrix::Random(61, 70);
  for_each_kernel([&](Factors factors, Isa isa) {
    const PackedLinear layer(Matrix::Random(70, 83), Matrix::Random(1, 83), factors, isa);
    const Matrix together = EigenBackend::normalized_linear(input, layer);
    for (Eigen::Index row = 0; row < input.rows(); ++row)
      EXPECT_TRUE(EigenBackend::normalized_linear(input.row(row), layer) == together.row(row)) << row;
  });
}

TEST(PackedLinear, NeitherTheLargestSumNorSilenceOverflows) {
  for_each_kernel([](Factors factors, Isa isa) {
    const PackedLinear layer(Matrix::Ones(4096, 1), Matrix::Zero(1, 1), factors, isa);
    for (const float value : {-1e6F, 0.F, 1e-6F, 1e6F})
      EXPECT_NEAR(EigenBackend::linear(Matrix::Constant(7, 4096, value), layer)(6, 0), 4096 * value,
                  0.03 * 4096 * std::abs(value));
  });
}

TEST(PackedLinear, NoSumOverflowsWhenTheInputsAreTheWeights) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    // Of one size, in any pattern of signs and gaps: the products all add up, and in few of the lanes.
    const auto period = static_cast<Eigen::Index>(1 + random() % 8);
    const auto kept = static_cast<Eigen::Index>(1 + random() % period);
    const Matrix weight =
        Matrix::NullaryExpr(static_cast<Eigen::Index>(1 + random() % 300), 1, [&](Eigen::Index row) {
          return row % period >= kept ? 0.F : trial % 2 == 0 || random() % 2 == 0 ? 1.F : -1.F;
        });
    for_each_kernel([&](Factors factors, Isa isa) {
      const PackedLinear layer(weight, Matrix::Zero(1, 1), factors, isa);
      for (const float sign : {1.F, -1.F})
        EXPECT_NEAR(EigenBackend::linear(sign * weight.transpose(), layer)(0, 0) / weight.squaredNorm(), sign,
                    0.04);
    });
  }
}

TEST(TemporalBlock, IsItsDefinitionAtAnyLengthAndDilation) {
  constexpr Eigen::Index kHidden = 21;
  const PackedLinear widen(Matrix::Random(9, 2 * kHidden), Matrix::Random(1, 2 * kHidden));
  const PackedLinear narrow(Matrix::Random(kHidden, 9), Matrix::Random(1, 9));
  const Matrix taps = Matrix::Random(3, 2 * kHidden);
  std::mt19937 random(2);
  for (int trial = 0; trial < 30; ++trial) {
    const Matrix input = Matrix::Random(static_cast<Eigen::Index>(1 + random() % 500), 9);
    const auto dilation = static_cast<int>(1 + random() % 130);
    Matrix padded = Matrix::Zero(input.rows() + 2L * dilation, taps.cols());
    padded.middleRows(dilation, input.rows()) = EigenBackend::normalized_linear(input, widen);
    Matrix filtered = Matrix::Zero(input.rows(), taps.cols());
    for (Eigen::Index tap = 0; tap < 3; ++tap)
      filtered += padded.middleRows(tap * dilation, input.rows()) * taps.row(tap).asDiagonal();
    const Matrix gated = filtered.leftCols(kHidden).cwiseMax(0).cwiseProduct(filtered.rightCols(kHidden));
    EXPECT_TRUE(EigenBackend::temporal_block(input, widen, taps, dilation, narrow)
                    .isApprox(input + EigenBackend::linear(gated, narrow), 1e-3F));
  }
}

TEST(Recurrence, CarriesItsStateFromCallToCall) {
  EigenBackend::State state;
  const auto step = [&] {
    return EigenBackend::recurrence(Matrix::Constant(2, 3, 8), Matrix::Constant(2, 3, 0.5F), state);
  };
  EXPECT_EQ(step()(1, 2), 6);
  EXPECT_EQ(step()(0, 0), 7);
}

}  // namespace
}  // namespace earshot::nn
