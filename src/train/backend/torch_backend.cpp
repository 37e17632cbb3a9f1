#include "train/backend/torch_backend.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/baddbmm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/full.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/zeros_like.h>

#include "nn/product_kernel.hpp"
#include "train/backend/bfloat16_linear.hpp"
#include "train/backend/cuda_operations.hpp"
#include "train/backend/fused_operations.hpp"

namespace earshot::train {
namespace {

/// Moves the steps later by `steps`, or earlier if that is negative, with zeros behind them.
at::Tensor delayed(const at::Tensor& input, std::int64_t steps) {
  return std::abs(steps) >= input.size(1) ? at::zeros_like(input)
                                          : at::constant_pad_nd(input, {0, 0, steps, -steps});
}

}  // namespace

at::Tensor unfused_normalize(const at::Tensor& input) {
  return input * (input.square().mean(2, true) + nn::kVarianceFloor).rsqrt();
}

/// A scan in doubling strides, which needs few passes.
at::Tensor unfused_recurrence(const at::Tensor& values, const at::Tensor& rates) {
  at::Tensor states = values * rates;
  at::Tensor kept = 1 - rates;
  for (std::int64_t stride = 1; stride < values.size(1); stride *= 2) {
    states = states + kept * delayed(states, stride);
    kept = kept * delayed(kept, stride);
  }
  return states;
}

at::Tensor unfused_gated_convolution(const at::Tensor& input, const at::Tensor& taps, int dilation) {
  const auto halves =
      (delayed(input, dilation) * taps[0] + input * taps[1] + delayed(input, -dilation) * taps[2])
          .chunk(2, 2);
  return halves[0].relu() * halves[1];
}

at::Tensor TorchBackend::linear(const at::Tensor& input, const Weights& weights) {
  const auto& [weight, bias] = weights;
  if (input.is_cpu() && input.size(1) > 1 && multiplies_in_bfloat16())
    return bfloat16_linear(input, weight, bias);
  if (!input.is_cpu() && input.size(1) >= kLongExampleSteps)
    return at::baddbmm(bias, input, weight.expand({input.size(0), -1, -1}));
  return at::addmm(bias, input.flatten(0, 1), weight).view({input.size(0), input.size(1), weight.size(1)});
}

at::Tensor TorchBackend::gelu(const at::Tensor& input) {
  return input.is_cpu() ? fused_gelu(input) : at::gelu(input, "tanh");
}

at::Tensor TorchBackend::unfold(const at::Tensor& input, nn::Taps taps) {
  const at::Tensor padded = at::constant_pad_nd(input, {0, 0, taps.padding, taps.padding});
  const std::int64_t span = (taps.outputs(input.size(1)) - 1) * taps.stride + 1;
  std::vector<at::Tensor> parts;
  for (std::int64_t first = 0; std::ssize(parts) < taps.count; first += taps.dilation)
    parts.push_back(padded.slice(1, first, first + span, taps.stride));
  return at::cat(parts, 2);
}

at::Tensor TorchBackend::mean_of_pairs(const at::Tensor& input) {
  const std::int64_t pairs = input.size(1) / 2;
  const auto steps = input.narrow(1, 0, 2 * pairs).unflatten(1, {pairs, 2}).unbind(2);
  return steps[0].lerp(steps[1], 0.5);
}

/// LibTorch's fused attention sets up a product for each head, which on a CPU takes longer than so few steps
/// do.
at::Tensor TorchBackend::self_attention(const at::Tensor& projected) {
  const auto parts =
      projected.unflatten(2, {3, -1, nn::kHeadWidth}).permute({2, 0, 3, 1, 4}).contiguous().unbind(0);
  const at::Tensor scores = parts[0].div(std::sqrt(nn::kHeadWidth)).matmul(parts[1].transpose(2, 3));
  return scores.softmax(3).matmul(parts[2]).transpose(1, 2).flatten(2);
}

at::Tensor TorchBackend::join(const at::Tensor& left, const at::Tensor& right) {
  return at::cat({left, right}, 2);
}

at::Tensor TorchBackend::normalize(const at::Tensor& input) {
  if constexpr (kHasCuda) {
    if (suits_cuda(input, input.size(2))) return cuda_normalize(input);
  }
  return input.is_cpu() ? fused_normalize(input) : unfused_normalize(input);
}

at::Tensor TorchBackend::recurrence(const at::Tensor& values, const at::Tensor& rates, State& /*state*/) {
  if constexpr (kHasCuda) {
    if (values.is_cuda()) return cuda_recurrence(values, rates);
  }
  return values.is_cpu() ? fused_recurrence(values, rates) : unfused_recurrence(values, rates);
}

at::Tensor TorchBackend::gated_convolution(const at::Tensor& input, const at::Tensor& taps, int dilation) {
  return input.is_cpu() ? fused_gated_convolution(input, taps, dilation)
                        : unfused_gated_convolution(input, taps, dilation);
}

at::Tensor TorchBackend::temporal_block(const at::Tensor& steps, const Weights& widen, const at::Tensor& taps,
                                        int dilation, const Weights& narrow) {
  if constexpr (kHasCuda) {
    if (suits_cuda(steps, steps.size(2)) && suits_cuda(steps, narrow.weight.size(0)))
      return cuda_temporal_block(steps, widen, taps, dilation, narrow);
  }
  return add_linear(steps, gated_convolution(normalized_linear(steps, widen), taps, dilation), narrow);
}

at::Tensor TorchBackend::statistics(const at::Tensor& input) {
  const std::int64_t steps = input.size(1);
  return statistics(input,
                    at::full({input.size(0), steps, 1}, 1 / static_cast<double>(steps), input.options()));
}

at::Tensor TorchBackend::statistics(const at::Tensor& input, const at::Tensor& weights) {
  const at::Tensor weighted = input * weights;
  const at::Tensor mean = weighted.sum(1, true);
  return join(mean, ((weighted * input).sum(1, true) - mean.square()).clamp_min(nn::kVarianceFloor).sqrt());
}

at::Tensor TorchBackend::overlap_add(const at::Tensor& frames, int stride) {
  const std::vector<at::Tensor> parts = frames.split(stride, 2);
  at::Tensor output = parts[0];
  for (std::int64_t shift = 1; shift < std::ssize(parts); ++shift)
    output = output + delayed(parts[shift], shift);
  return output;
}

}  // namespace earshot::train
