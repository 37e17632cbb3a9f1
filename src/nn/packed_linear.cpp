#include "nn/packed_linear.hpp"

#include "core/check.hpp"
#include "nn/product_kernel.hpp"

namespace earshot::nn {

PackedLinear::PackedLinear(const Matrix& weight, const Matrix& bias)
    : inputs_(in_range("a layer's number of inputs", weight.rows(), 1, kMaxInputs)),
      outputs_(weight.cols()),
      scales_(Eigen::ArrayXf::Constant((outputs_ + kGroup - 1) / kGroup * kGroup, 1e-30F)),
      biases_(Eigen::ArrayXf::Zero(scales_.size())),
      weights_((inputs_ + 1) / 2 * 2 * scales_.size()) {
  biases_.head(outputs_) = bias.row(0);
  for (const auto row : weight.rowwise()) scales_.head(outputs_) += row.array().square().transpose();
  if (!scales_.allFinite()) fail("its weights are too large");
  scales_ = scales_.sqrt() / kUnitLength;
  const Eigen::ArrayXf factors = scales_.head(outputs_).inverse();
  const Eigen::Index pairs = (inputs_ + 1) / 2;
  Eigen::ArrayXXi two(scales_.size(), 2);
  for (Eigen::Index pair = 0; pair < pairs; ++pair) {
    two.setZero();
    for (Eigen::Index input = 2 * pair; input < std::min(2 * pair + 2, inputs_); ++input)
      two.col(input % 2).head(outputs_) =
          (weight.row(input).array().transpose() * factors).rint().cast<int>();
    for (Eigen::Index first = 0; first < scales_.size(); first += kGroup) {
      std::int16_t* to = &weights_[2 * (first * pairs + pair * kGroup)];
      const int* even = &two(first, 0);
      const int* odd = &two(first, 1);
      for (Eigen::Index output = 0; output < kGroup; ++output) {
        to[2 * output] = static_cast<std::int16_t>(even[output]);
        to[2 * output + 1] = static_cast<std::int16_t>(odd[output]);
      }
    }
  }
}

void PackedLinear::apply(std::span<const float> input, std::span<float> output, Isa isa) const {
  run_kernel<ProductKernel>(Product{std::ssize(input) / inputs_, inputs_, outputs_, input.data(),
                                    weights_.data(), scales_.data(), biases_.data(), output.data()},
                            isa);
}

}  // namespace earshot::nn
