#include "train/backend/cuda_operations.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include "nn/product_kernel.hpp"
#include "train/backend/cuda_kernels.hpp"

namespace earshot::train {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// The gate's backward pass runs this many threads at most, which fill the largest GPUs.
constexpr std::int64_t kGateThreads = 100000;

cuda::Extent extent_of(const at::Tensor& tensor) {
  return {tensor.size(0), static_cast<int>(tensor.size(1)), static_cast<int>(tensor.size(2))};
}

float* floats(const at::Tensor& tensor) { return tensor.defined() ? tensor.data_ptr<float>() : nullptr; }

struct Normalized {
  at::Tensor values;  ///< In bfloat16.
  at::Tensor scales;

  static Normalized of(const at::Tensor& input) {
    Normalized result{at::empty_like(input, at::kBFloat16),
                      at::empty({input.size(0), input.size(1)}, input.options())};
    cuda::normalize(extent_of(input), floats(input), nn::kVarianceFloor, result.values.data_ptr(),
                    floats(result.scales));
    return result;
  }

  [[nodiscard]] at::Tensor backward(const at::Tensor& gradient, const at::Tensor& residual = {}) const {
    at::Tensor result = at::empty_like(values, at::kFloat);
    cuda::normalize_backward(extent_of(values), values.data_ptr(), floats(scales), gradient.data_ptr(),
                             floats(residual), floats(result));
    return result;
  }
};

at::Tensor weight_gradient(const at::Tensor& input, const at::Tensor& gradient) {
  if (input.size(1) >= kLongExampleSteps)
    return input.transpose(1, 2).bmm(gradient).sum(0, false, at::kFloat);
  return input.flatten(0, 1).t().mm(gradient.flatten(0, 1)).to(at::kFloat);
}

struct Normalize : torch::autograd::Function<Normalize> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input) {
    const auto [values, scales] = Normalized::of(input);
    context->save_for_backward({values, scales});
    return values.to(at::kFloat);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    return {Normalized{saved[0], saved[1]}.backward(gradients[0].to(at::kBFloat16).contiguous())};
  }
};

struct Recurrence : torch::autograd::Function<Recurrence> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& values, const at::Tensor& rates) {
    at::Tensor states = at::empty_like(values);
    cuda::recurrence({extent_of(values), floats(values), floats(rates), floats(states)});
    context->save_for_backward({values, rates, states});
    return states;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    variable_list result{at::empty_like(saved[0]), at::empty_like(saved[0])};
    cuda::recurrence_backward({extent_of(saved[0]), floats(saved[0]), floats(saved[1]), floats(saved[2])},
                              floats(gradients[0].contiguous()), floats(result[0]), floats(result[1]));
    return result;
  }
};

struct TemporalBlock : torch::autograd::Function<TemporalBlock> {
  enum Saved : std::uint8_t { kNormalized, kScales, kWiden, kWide, kWidenBias, kTaps, kGated, kNarrow };

  static cuda::Gate gate_of(const variable_list& saved, std::int64_t dilation) {
    return {extent_of(saved[kGated]), static_cast<int>(dilation), saved[kWide].data_ptr(),
            floats(saved[kWidenBias]), floats(saved[kTaps])};
  }

  static at::Tensor forward(AutogradContext* context, const at::Tensor& steps, const at::Tensor& widen,
                            const at::Tensor& widen_bias, const at::Tensor& taps, const at::Tensor& narrow,
                            const at::Tensor& narrow_bias, int dilation) {
    const auto [normalized, scales] = Normalized::of(steps);
    const at::Tensor short_widen = widen.to(at::kBFloat16);
    const variable_list saved{normalized,
                              scales,
                              short_widen,
                              normalized.matmul(short_widen),
                              widen_bias,
                              taps,
                              normalized.new_empty({steps.size(0), steps.size(1), narrow.size(0)}),
                              narrow.to(at::kBFloat16)};
    cuda::gate(gate_of(saved, dilation), saved[kGated].data_ptr());
    at::Tensor output = at::empty_like(steps);
    cuda::add_product(extent_of(steps), floats(steps), saved[kGated].matmul(saved[kNarrow]).data_ptr(),
                      floats(narrow_bias), floats(output));
    context->save_for_backward(saved);
    context->saved_data["dilation"] = dilation;
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor residual = gradients[0].contiguous();
    const at::Tensor outer = residual.to(at::kBFloat16);
    const at::Tensor inner = at::empty_like(saved[kWide]);
    const std::int64_t workers = std::min(kGateThreads * cuda::kThreadChannels / saved[kGated].size(2),
                                          outer.size(0) * outer.size(1) / 16 + 1);
    const at::Tensor shares = residual.new_empty({workers, 4, inner.size(2)});
    cuda::gate_backward(gate_of(saved, context->saved_data["dilation"].toInt()),
                        outer.matmul(saved[kNarrow].t()).data_ptr(), inner.data_ptr(),
                        static_cast<int>(workers), floats(shares));
    const at::Tensor taps_and_bias = shares.sum(0);
    return {
        Normalized{saved[kNormalized], saved[kScales]}.backward(inner.matmul(saved[kWiden].t()), residual),
        weight_gradient(saved[kNormalized], inner),
        taps_and_bias.narrow(0, 3, 1),
        taps_and_bias.narrow(0, 0, 3),
        weight_gradient(saved[kGated], outer),
        outer.flatten(0, 1).sum(0, true, at::kFloat),
        at::Tensor()};
  }
};

}  // namespace

bool suits_cuda(const at::Tensor& tensor, std::int64_t channels) {
  return tensor.is_cuda() && channels % cuda::kThreadChannels == 0;
}

at::Tensor cuda_normalize(const at::Tensor& input) { return Normalize::apply(input.contiguous()); }

at::Tensor cuda_recurrence(const at::Tensor& values, const at::Tensor& rates) {
  return Recurrence::apply(values.contiguous(), rates.contiguous());
}

at::Tensor cuda_temporal_block(const at::Tensor& steps, const TorchBackend::Weights& widen,
                               const at::Tensor& taps, int dilation, const TorchBackend::Weights& narrow) {
  return TemporalBlock::apply(steps.contiguous(), widen.weight, widen.bias, taps, narrow.weight, narrow.bias,
                              dilation);
}

}  // namespace earshot::train
