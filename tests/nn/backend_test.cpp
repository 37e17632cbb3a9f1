#include "nn/eigen_backend.hpp"
#include "support/support.hpp"

namespace earshot::nn {
namespace {

TEST(MatrixProduct, IsEigensAtAnyShape) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const auto size = [&] { return static_cast<Eigen::Index>(1 + random() % 150); };
    const Matrix input = Matrix::Random(size(), size());
    const Matrix weight = Matrix::Random(input.cols(), size());
    const Matrix bias = Matrix::Random(1, weight.cols());
    const Matrix expected = input.lazyProduct(weight).rowwise() + bias.row(0);
    ASSERT_LT((EigenBackend::linear(input, weight, bias) - expected).cwiseAbs().maxCoeff(), 1e-4);
  }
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
