#pragma once

#include "train/backend/torch_backend.hpp"

// Layer operations for a GPU, in few passes over its memory. Their products are in bfloat16.

namespace earshot::train {

/// Whether this build has them. Without, they do not link.
inline constexpr bool kHasCuda = EARSHOT_HAS_CUDA != 0;

/// Whether they take a tensor with these channels, on its device.
bool suits_cuda(const at::Tensor& tensor, std::int64_t channels);

at::Tensor cuda_normalize(const at::Tensor& input);
at::Tensor cuda_recurrence(const at::Tensor& values, const at::Tensor& rates);
at::Tensor cuda_temporal_block(const at::Tensor& steps, const TorchBackend::Weights& widen,
                               const at::Tensor& taps, int dilation, const TorchBackend::Weights& narrow);

/// From this many steps on, a weight's gradient is taken for each example apart. One product over all rows of
/// a batch would have too few outputs to occupy a GPU.
inline constexpr std::int64_t kLongExampleSteps = 1024;

}  // namespace earshot::train
