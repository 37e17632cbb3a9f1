#include "nn/eigen_backend.hpp"
#include "nn/lstm.hpp"
#include "nn/pinned_weights.hpp"
#include "support/support.hpp"

namespace earshot::nn {
namespace {

TEST(Lstm, IsItsDefinitionForEachOfSeveralSequences) {
  constexpr Eigen::Index kHidden = 5;
  constexpr Eigen::Index kSteps = 9;
  constexpr Eigen::Index kSequences = 3;
  const Matrix weights = Matrix::Random(8 * kHidden, 7);
  const Matrix recurrences = Matrix::Random(8 * kHidden, kHidden);
  const Matrix biases = Matrix::Random(2, 8 * kHidden);
  const Matrix input = Matrix::Random(kSteps * kSequences, 7);
  const Matrix output = BidirectionalLstm(weights, recurrences, biases)(input, kSequences);
  for (Eigen::Index run = 0; run < 2 * kSequences; ++run) {
    const Eigen::Index direction = run % 2;
    Eigen::VectorXf state = Eigen::VectorXf::Zero(kHidden);
    Eigen::ArrayXf cell = Eigen::ArrayXf::Zero(kHidden);
    for (Eigen::Index step = 0; step < kSteps; ++step) {
      const Eigen::Index row = (direction == 0 ? step : kSteps - 1 - step) * kSequences + run / 2;
      const Eigen::ArrayXf gates =
          weights.middleRows(direction * 4 * kHidden, 4 * kHidden) * input.row(row).transpose() +
          recurrences.middleRows(direction * 4 * kHidden, 4 * kHidden) * state +
          (biases.row(direction).head(4 * kHidden) + biases.row(direction).tail(4 * kHidden)).transpose();
      cell = gates.segment(2 * kHidden, kHidden).logistic() * cell +
             gates.head(kHidden).logistic() * gates.tail(kHidden).tanh();
      state = gates.segment(kHidden, kHidden).logistic() * cell.tanh();
      EXPECT_LT((output.row(row).segment(direction * kHidden, kHidden) - state.transpose()).norm(), 2e-3);
    }
  }
}

TEST(Unfold, PutsTheTapsOfEachOutputSideBySide) {
  const Matrix steps = Eigen::VectorXf::LinSpaced(6, 1, 6);
  const Matrix expected = (Matrix(3, 3) << 0, 1, 3, 1, 3, 5, 3, 5, 0).finished();
  EXPECT_TRUE(EigenBackend::unfold(steps, {.count = 3, .stride = 2, .dilation = 2, .padding = 2}) ==
              expected);
}

TEST(Sha256, OfAbcIsTheStandardsExample) {
  EXPECT_EQ(sha256_of("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace earshot::nn
