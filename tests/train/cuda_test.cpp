#include <ATen/Context.h>

#include "train/backend/cuda_operations.hpp"
#include "train/gradients.hpp"

namespace earshot::train {
namespace {

using Tensors = std::vector<at::Tensor>;

class Cuda : public testing::Test {
 protected:
  void SetUp() override {
    if (!kHasCuda || at::detail::getCUDAHooks().deviceCount() == 0) GTEST_SKIP() << "it needs a GPU";
    at::globalContext().setFloat32MatmulPrecision("highest");
  }

  template <class Operation>
  static void expect_as_on_the_cpu(const Tensors& inputs, double tolerance, const Operation& operation) {
    Tensors moved;
    for (const at::Tensor& input : inputs) moved.push_back(input.requires_grad_().to(at::kCUDA));
    expect_alike(operation(moved).cpu(), operation(inputs), inputs, tolerance);
  }
};

TEST_F(Cuda, ATemporalBlockIsAsOnTheCpu) {
  for (const auto& [steps, channels, hidden, dilation] : std::vector<std::array<int, 4>>{
           {3, 24, 20, 4}, {30, 24, 20, 1}, {61, 160, 36, 1}, {94, 24, 20, 8}, {4100, 96, 96, 64}}) {
    SCOPED_TRACE(steps);
    // A gate that rounding opens or shuts changes its gradient wholly, so few gates are near zero.
    expect_as_on_the_cpu(
        {at::randn({5, steps, channels}), at::randn({channels, 2L * hidden}).div(2 * std::sqrt(channels)),
         at::randn({1, 2L * hidden}), at::randn({3, 2L * hidden}), at::randn({hidden, channels}),
         at::randn({1, channels})},
        0.06, [reach = dilation](const Tensors& in) {
          return TorchBackend::temporal_block(in[0], {in[1], in[2]}, in[3], reach, {in[4], in[5]});
        });
  }
}

TEST_F(Cuda, ANormalisedProductIsAsOnTheCpu) {
  for (const int steps : {7, 1100}) {
    expect_as_on_the_cpu(
        {at::randn({3, steps, 200}), at::randn({200, 8}), at::randn({1, 8})}, 0.01,
        [](const Tensors& in) { return TorchBackend::normalized_linear(in[0], {in[1], in[2]}); });
  }
}

TEST_F(Cuda, TheRecurrenceIsAsOnTheCpu) {
  expect_as_on_the_cpu({at::randn({3, 45, 70}), at::randn({3, 45, 70}).sigmoid()}, 1e-4,
                       [](const Tensors& in) {
                         TorchBackend::State state;
                         return TorchBackend::recurrence(in[0], in[1], state);
                       });
}

}  // namespace
}  // namespace earshot::train
