#include "nn/eigen_backend.hpp"
#include "support/support.hpp"

namespace earshot::nn {
namespace {

TEST(PackedLinear, IsEigensProductAtAnyShapeWithEachInstructionSet) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const auto size = [&] { return static_cast<Eigen::Index>(1 + random() % 150); };
    const Matrix input = Matrix::Random(size(), size());
    const Matrix weight = Matrix::Random(input.cols(), size());
    const Matrix bias = Matrix::Random(1, weight.cols());
    const Matrix expected = input.lazyProduct(weight).rowwise() + bias.row(0);
    for (int isa = 0; isa <= static_cast<int>(best_isa()); ++isa) {
      Matrix output(expected.rows(), expected.cols());
      PackedLinear(weight, bias).apply(as_span(input), as_span(output), static_cast<Isa>(isa));
      ASSERT_LT((output - expected).norm(), 3e-4 * expected.norm()) << isa;
    }
  }
}

TEST(PackedLinear, NeitherTheLargestSumNorSilenceOverflows) {
  const PackedLinear layer(Matrix::Ones(4096, 1), Matrix::Zero(1, 1));
  for (const float value : {-1e6F, 0.F, 1e-6F, 1e6F})
    EXPECT_NEAR(EigenBackend::linear(Matrix::Constant(7, 4096, value), layer)(6, 0), 4096 * value,
                4 * std::abs(value));
}

TEST(Follow, CarriesItsStateFromCallToCall) {
  StreamBackend::State state;
  const auto step = [&] {
    return StreamBackend::follow(StreamBackend::Tensor::Constant(2, 3, 8),
                                 StreamBackend::Tensor::Constant(2, 3, 0.5F), state);
  };
  EXPECT_EQ(step()(1, 2), 6);
  EXPECT_EQ(step()(0, 0), 7);
}

}  // namespace
}  // namespace earshot::nn
