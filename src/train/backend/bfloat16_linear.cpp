#include "train/backend/bfloat16_linear.hpp"

#include <ATen/Context.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <torch/csrc/autograd/custom_function.h>

#include <bit>

namespace earshot::train {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// LibTorch's own conversions take twice as long as these, and the bias would need a pass of its own.

std::uint16_t narrowed(float value) {
  return static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) + 0x8000U) >> 16U);
}

float widened(std::uint16_t value) { return std::bit_cast<float>(std::uint32_t{value} << 16U); }

/// A matrix of the last dimension's rows. Their sum is added to `sum`, if there is one.
at::Tensor to_bfloat16(const at::Tensor& tensor, float* sum = nullptr) {
  const at::Tensor dense = tensor.contiguous();
  const std::int64_t columns = dense.size(-1);
  at::Tensor result = at::empty({dense.numel() / columns, columns}, at::kBFloat16);
  const float* from = dense.const_data_ptr<float>();
  auto* to = static_cast<std::uint16_t*>(result.data_ptr());
  for (std::int64_t row = result.size(0); row > 0; --row, from += columns, to += columns) {
    std::transform(from, from + columns, to, narrowed);
    if (sum != nullptr) std::transform(from, from + columns, sum, sum, std::plus());
  }
  return result;
}

at::Tensor to_float(const at::Tensor& matrix, at::IntArrayRef shape, const float* bias = nullptr) {
  const std::int64_t columns = matrix.size(1);
  at::Tensor result = at::empty(shape, at::kFloat);
  const auto* from = static_cast<const std::uint16_t*>(matrix.const_data_ptr());
  auto* to = result.data_ptr<float>();
  for (std::int64_t row = matrix.size(0); row > 0; --row, from += columns, to += columns) {
    std::transform(from, from + columns, to, widened);
    if (bias != nullptr) std::transform(to, to + columns, bias, to, std::plus());
  }
  return result;
}

struct Product : torch::autograd::Function<Product> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input, const at::Tensor& weight,
                            const at::Tensor& bias) {
    const variable_list factors{to_bfloat16(input), to_bfloat16(weight)};
    context->save_for_backward(factors);
    return to_float(factors[0].mm(factors[1]), {input.size(0), input.size(1), weight.size(1)},
                    bias.const_data_ptr<float>());
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list factors = context->get_saved_variables();
    const at::Tensor& weight = factors[1];
    variable_list result{at::Tensor(), at::Tensor(), at::zeros({1, weight.size(1)})};
    const at::Tensor gradient = to_bfloat16(gradients[0], result[2].data_ptr<float>());
    if (context->needs_input_grad(0)) {
      result[0] =
          to_float(gradient.mm(weight.t()), {gradients[0].size(0), gradients[0].size(1), weight.size(0)});
    }
    if (context->needs_input_grad(1)) result[1] = to_float(factors[0].t().mm(gradient), weight.sizes());
    return result;
  }
};

}  // namespace

bool multiplies_in_bfloat16() {
#ifdef __x86_64__
  return at::globalContext().float32MatmulPrecision() == at::Float32MatmulPrecision::MEDIUM &&
         __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

at::Tensor bfloat16_linear(const at::Tensor& input, const at::Tensor& weight, const at::Tensor& bias) {
  return Product::apply(input, weight, bias);
}

}  // namespace earshot::train
