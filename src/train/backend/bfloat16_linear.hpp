#pragma once

#include <ATen/core/Tensor.h>

namespace earshot::train {

/// Whether the CPU multiplies bfloat16, which doubles its rate, and LibTorch's precision is set to medium.
bool multiplies_in_bfloat16();

/// `TorchBackend::linear` on a CPU, with the three matrix products in bfloat16 and all else in float.
at::Tensor bfloat16_linear(const at::Tensor& input, const at::Tensor& weight, const at::Tensor& bias);

}  // namespace earshot::train
