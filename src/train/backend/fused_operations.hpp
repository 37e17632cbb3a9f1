#pragma once

#include <ATen/core/Tensor.h>

// Layer operations for a CPU, in one pass over memory forward and one backward, where LibTorch's own would
// take many.

namespace earshot::train {

at::Tensor fused_normalize(const at::Tensor& input);
at::Tensor fused_gelu(const at::Tensor& input);
at::Tensor fused_recurrence(const at::Tensor& values, const at::Tensor& rates);
at::Tensor fused_gated_convolution(const at::Tensor& input, const at::Tensor& taps, int dilation);

}  // namespace earshot::train
