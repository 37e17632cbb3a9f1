#include "nn/packed_linear.hpp"

#include "core/check.hpp"

namespace earshot::nn {

PackedLinear::PackedLinear(const Matrix& weight, const Matrix& bias, Factors factors, Isa isa)
    : isa_(isa),
      in_bytes_(factors == Factors::kCoarse && isa != Isa::kBaseline),
      inputs_(in_range("a layer's number of inputs", weight.rows(), 1, kMaxInputs)),
      outputs_(weight.cols()),
      scales_(Eigen::ArrayXf::Zero((outputs_ + kGroup - 1) / kGroup * kGroup)),
      biases_(scales_),
      words_((in_bytes_ ? (inputs_ + 3) / 4 : (inputs_ + 1) / 2) * scales_.size()),
      offsets_(words_.size() / kRunWords + scales_.size()) {
  biases_.head(outputs_) = bias.row(0);
  run_kernel<ProductKernel>(Packing{tables(), weight.data()}, isa_);
  if (!scales_.allFinite()) fail("its weights are too large");
}

/// Only the constructor's `Packing` writes to them.
Packed PackedLinear::tables() const {
  return {inputs_,
          outputs_,
          in_bytes_,
          const_cast<int*>(words_.data()),
          const_cast<int*>(offsets_.data()),
          const_cast<float*>(scales_.data()),
          biases_.data()};
}

void PackedLinear::run(std::span<const float> input, bool normalizes, const float* residual,
                       std::span<float> output) const {
  run_kernel<ProductKernel>(
      Product{tables(), std::ssize(input) / inputs_, input.data(), normalizes, residual, output.data()},
      isa_);
}

}  // namespace earshot::nn
