#pragma once

#include <cstdint>

// The kernels of `cuda_operations.hpp`. They run on CUDA's default stream, as LibTorch's do. All pointers are
// to dense rows in the device's memory, and each `void` is bfloat16.

namespace earshot::train::cuda {

/// A thread takes this many channels, so their number must be a multiple of it.
inline constexpr int kThreadChannels = 4;

struct Extent {
  std::int64_t examples;
  int steps;
  int channels;
};

/// RMSNorm. `scales` gets what each row was multiplied by.
void normalize(Extent extent, const float* input, float variance_floor, void* output, float* scales);
/// Adds `residual` to the result, unless that is null.
void normalize_backward(Extent extent, const void* output, const float* scales, const void* output_gradient,
                        const float* residual, float* input_gradient);

/// `TorchBackend::gated_convolution` of `input` plus `bias`. The extent is that of the output.
struct Gate {
  Extent extent;
  int dilation;
  const void* input;
  const float* bias;
  const float* taps;
};
void gate(Gate operands, void* output);
/// Each of the `workers` writes its share of the gradients of the three taps and the bias to `shares`.
void gate_backward(Gate operands, const void* output_gradient, void* input_gradient, int workers,
                   float* shares);

/// `output` = `sums` + `product` + `bias`.
void add_product(Extent extent, const float* sums, const void* product, const float* bias, float* output);

/// `TorchBackend::recurrence`, which takes any number of channels.
struct Recurrence {
  Extent extent;
  const float* values;
  const float* rates;
  float* states;
};
void recurrence(Recurrence operands);
void recurrence_backward(Recurrence operands, const float* output_gradient, float* values_gradient,
                         float* rates_gradient);

}  // namespace earshot::train::cuda
