#include <cuda_bf16.h>

#include <stdexcept>

#include "train/backend/cuda_kernels.hpp"

namespace earshot::train::cuda {
namespace {

using Index = std::int64_t;

constexpr int kWarp = 32;
constexpr int kBlockThreads = 128;
/// A thread of the gate walks this many steps, `dilation` apart, so that it reads each once.
constexpr int kWalkSteps = 30;
/// It asks for this many before it waits for any.
constexpr int kLoadedSteps = 4;
static_assert((kWalkSteps + 2) % kLoadedSteps == 0);

/// A thread's channels.
struct alignas(16) Four {
  float x = 0, y = 0, z = 0, w = 0;
};

__device__ Four operator+(Four a, Four b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
__device__ Four operator*(Four a, Four b) { return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w}; }
__device__ Four operator*(Four a, float b) { return a * Four{b, b, b, b}; }
__device__ float sum(Four a) { return a.x + a.y + a.z + a.w; }
__device__ Four where_positive(Four test, Four a) {
  return {test.x > 0 ? a.x : 0, test.y > 0 ? a.y : 0, test.z > 0 ? a.z : 0, test.w > 0 ? a.w : 0};
}

/// The same in bfloat16.
struct alignas(8) Packed {
  std::uint32_t low = 0, high = 0;

  __device__ static Packed of(Four a) {
    const auto bits = [](float value) -> std::uint32_t {
      return __bfloat16_as_ushort(__float2bfloat16_rn(value));
    };
    return {bits(a.x) | bits(a.y) << 16U, bits(a.z) | bits(a.w) << 16U};
  }
  __device__ Four widened() const {
    return {__uint_as_float(low << 16U), __uint_as_float(low & 0xFFFF0000U), __uint_as_float(high << 16U),
            __uint_as_float(high & 0xFFFF0000U)};
  }
};

const Four* fours(const float* values) { return reinterpret_cast<const Four*>(values); }
Four* fours(float* values) { return reinterpret_cast<Four*>(values); }
const Packed* packed(const void* values) { return static_cast<const Packed*>(values); }
Packed* packed(void* values) { return static_cast<Packed*>(values); }

__host__ __device__ Index rows_of(Extent extent) { return extent.examples * extent.steps; }
__host__ __device__ int groups_of(Extent extent) { return extent.channels / kThreadChannels; }
__device__ Index thread_index() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

__device__ float warp_sum(float value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), Index threads, Arguments... arguments) {
  kernel<<<(threads + kBlockThreads - 1) / kBlockThreads, kBlockThreads>>>(arguments...);
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(error));
}

/// A warp takes a row, here and in the next.
__global__ void normalize_rows(Extent extent, const Four* input, float variance_floor, Packed* output,
                               float* scales) {
  const Index row = thread_index() / kWarp;
  if (row >= rows_of(extent)) return;
  const Index first = row * groups_of(extent) + threadIdx.x % kWarp;
  const Index end = (row + 1) * groups_of(extent);
  float energy = 0;
  for (Index at = first; at < end; at += kWarp) energy += sum(input[at] * input[at]);
  const float scale = rsqrtf(warp_sum(energy) / extent.channels + variance_floor);
  for (Index at = first; at < end; at += kWarp) output[at] = Packed::of(input[at] * scale);
  if (threadIdx.x % kWarp == 0) scales[row] = scale;
}

__global__ void normalize_rows_backward(Extent extent, const Packed* output, const float* scales,
                                        const Packed* gradient, const Four* residual, Four* result) {
  const Index row = thread_index() / kWarp;
  if (row >= rows_of(extent)) return;
  const Index first = row * groups_of(extent) + threadIdx.x % kWarp;
  const Index end = (row + 1) * groups_of(extent);
  const float scale = scales[row];
  float radial = 0;
  for (Index at = first; at < end; at += kWarp) radial += sum(output[at].widened() * gradient[at].widened());
  radial = warp_sum(radial) / extent.channels;
  for (Index at = first; at < end; at += kWarp) {
    result[at] = (gradient[at].widened() + output[at].widened() * -radial) * scale +
                 (residual != nullptr ? residual[at] : Four{});
  }
}

/// A thread's channels in both halves of the gate's input.
struct Halves {
  Four opening, passing;
};

__device__ Halves operator+(Halves a, Halves b) { return {a.opening + b.opening, a.passing + b.passing}; }
__device__ Halves operator*(Halves a, Halves b) { return {a.opening * b.opening, a.passing * b.passing}; }

/// Enough for all steps of an example.
__host__ __device__ int walks_of(const Gate& gate) {
  const int span = kWalkSteps * gate.dilation;
  return (gate.extent.steps + span - 1) / span * gate.dilation;
}

/// The steps of one walk, counted from its first, in one thread's channels.
class Walk {
 public:
  struct Loaded {
    Packed opening, passing;
  };

  __device__ Walk(const Gate& gate, int group) : gate_(gate), groups_(groups_of(gate.extent)), group_(group) {
    const auto row = [&](const float* rows, int index) {
      const Four* at = reinterpret_cast<const Four*>(rows) + 2 * groups_ * index + group;
      return Halves{at[0], at[groups_]};
    };
    bias_ = row(gate.bias, 0);
    for (int tap = 0; tap < 3; ++tap) taps_[tap] = row(gate.taps, tap);
  }

  __device__ void start(Index walk) {
    const int within = walk % walks_of(gate_);
    first_step_ = within / gate_.dilation * gate_.dilation * kWalkSteps + within % gate_.dilation;
    first_row_ = walk / walks_of(gate_) * gate_.extent.steps + first_step_;
  }

  __device__ bool has(int step) const {
    return static_cast<unsigned>(first_step_ + step * gate_.dilation) < gate_.extent.steps;
  }
  __device__ Index output_at(int step) const { return row_of(step) * groups_ + group_; }
  __device__ Index input_at(int step) const { return row_of(step) * 2 * groups_ + group_; }

  __device__ Loaded load(int step) const {
    const auto* input = static_cast<const Packed*>(gate_.input);
    return has(step) ? Loaded{input[input_at(step)], input[input_at(step) + groups_]} : Loaded{};
  }
  __device__ Halves biased(Loaded loaded, int step) const {
    return has(step) ? Halves{loaded.opening.widened(), loaded.passing.widened()} + bias_ : Halves{};
  }
  __device__ Halves input(int step) const { return biased(load(step), step); }
  __device__ Halves filter(Halves before, Halves now, Halves after) const {
    return before * taps_[0] + now * taps_[1] + after * taps_[2];
  }

 private:
  __device__ Index row_of(int step) const { return first_row_ + step * gate_.dilation; }

  Gate gate_;
  int groups_;
  int group_;
  Halves bias_;
  Halves taps_[3];
  int first_step_ = 0;
  Index first_row_ = 0;
};

__global__ void gate_walks(Gate gate, Packed* output) {
  const int groups = groups_of(gate.extent);
  if (thread_index() / groups >= gate.extent.examples * walks_of(gate)) return;
  Walk walk(gate, thread_index() % groups);
  walk.start(thread_index() / groups);
  Halves before = walk.input(-1);
  Halves now = walk.input(0);
  for (int first = 0; first < kWalkSteps && walk.has(first); first += kLoadedSteps) {
    Walk::Loaded loaded[kLoadedSteps];
#pragma unroll
    for (int i = 0; i < kLoadedSteps; ++i) loaded[i] = walk.load(first + i + 1);
#pragma unroll
    for (int i = 0; i < kLoadedSteps; ++i) {
      const int step = first + i;
      const Halves after = walk.biased(loaded[i], step + 1);
      const auto [opening, passing] = walk.filter(before, now, after);
      if (step < kWalkSteps && walk.has(step))
        output[walk.output_at(step)] = Packed::of(where_positive(opening, opening * passing));
      before = now;
      now = after;
    }
  }
}

/// An input's gradient needs those of the filter's results on both sides, so it is written a step late.
__global__ void gate_walks_backward(Gate gate, const Packed* gradient, Packed* result, int workers,
                                    Four* shares) {
  const int groups = groups_of(gate.extent);
  const Index worker = thread_index() / groups;
  if (worker >= workers) return;
  Walk walk(gate, thread_index() % groups);
  Halves sums[4];
  for (Index index = worker; index < gate.extent.examples * walks_of(gate); index += workers) {
    walk.start(index);
    Halves before = walk.input(-2);
    Halves now = walk.input(-1);
    Halves earlier_slope, last_slope;
    for (int first = -1; first < kWalkSteps && (first < 0 || walk.has(first - 1)); first += kLoadedSteps) {
      Walk::Loaded loaded[kLoadedSteps];
      Packed outer[kLoadedSteps];
#pragma unroll
      for (int i = 0; i < kLoadedSteps; ++i) {
        loaded[i] = walk.load(first + i + 1);
        if (walk.has(first + i)) outer[i] = gradient[walk.output_at(first + i)];
      }
#pragma unroll
      for (int i = 0; i < kLoadedSteps; ++i) {
        const int step = first + i;
        const Halves after = walk.biased(loaded[i], step + 1);
        const auto [opening, passing] = walk.filter(before, now, after);
        const Four passed = where_positive(opening, outer[i].widened());
        const Halves slope{passed * passing, passed * opening};
        if (step >= 0 && step < kWalkSteps) {
          sums[0] = sums[0] + slope * before;
          sums[1] = sums[1] + slope * now;
          sums[2] = sums[2] + slope * after;
        }
        if (step > 0 && walk.has(step - 1)) {
          const Halves inner = walk.filter(slope, last_slope, earlier_slope);
          result[walk.input_at(step - 1)] = Packed::of(inner.opening);
          result[walk.input_at(step - 1) + groups] = Packed::of(inner.passing);
          sums[3] = sums[3] + inner;
        }
        before = now;
        now = after;
        earlier_slope = last_slope;
        last_slope = slope;
      }
    }
  }
#pragma unroll
  for (int part = 0; part < 4; ++part) {
    Four* share = shares + (4 * worker + part) * 2 * groups + thread_index() % groups;
    share[0] = sums[part].opening;
    share[groups] = sums[part].passing;
  }
}

__global__ void add_products(Extent extent, const Four* sums, const Packed* product, const Four* bias,
                             Four* output) {
  const Index at = thread_index();
  if (at < rows_of(extent) * groups_of(extent))
    output[at] = sums[at] + product[at].widened() + bias[at % groups_of(extent)];
}

/// A thread takes one channel of one example. This is where that starts, or -1 if it has none.
__device__ Index start_of_channel(Extent extent) {
  const Index example = thread_index() / extent.channels;
  return example < extent.examples
             ? example * extent.steps * extent.channels + thread_index() % extent.channels
             : -1;
}

__global__ void scan_channels(Extent extent, const float* __restrict__ values,
                              const float* __restrict__ rates, float* __restrict__ states) {
  Index at = start_of_channel(extent);
  if (at < 0) return;
  float state = 0;
#pragma unroll 8
  for (int step = 0; step < extent.steps; ++step, at += extent.channels)
    states[at] = state += rates[at] * (values[at] - state);
}

__global__ void scan_channels_backward(Extent extent, const float* __restrict__ values,
                                       const float* __restrict__ rates, const float* __restrict__ states,
                                       const float* __restrict__ gradient, float* __restrict__ to_values,
                                       float* __restrict__ to_rates) {
  const Index first = start_of_channel(extent);
  if (first < 0) return;
  float carried = 0;
#pragma unroll 8
  for (int step = extent.steps - 1; step >= 0; --step) {
    const Index at = first + Index{step} * extent.channels;
    carried += gradient[at];
    to_values[at] = carried * rates[at];
    to_rates[at] = carried * (values[at] - (step > 0 ? states[at - extent.channels] : 0));
    carried -= carried * rates[at];
  }
}

}  // namespace

void normalize(Extent extent, const float* input, float variance_floor, void* output, float* scales) {
  launch(normalize_rows, rows_of(extent) * kWarp, extent, fours(input), variance_floor, packed(output),
         scales);
}

void normalize_backward(Extent extent, const void* output, const float* scales, const void* output_gradient,
                        const float* residual, float* input_gradient) {
  launch(normalize_rows_backward, rows_of(extent) * kWarp, extent, packed(output), scales,
         packed(output_gradient), fours(residual), fours(input_gradient));
}

void gate(Gate operands, void* output) {
  launch(gate_walks, operands.extent.examples * walks_of(operands) * groups_of(operands.extent), operands,
         packed(output));
}

void gate_backward(Gate operands, const void* output_gradient, void* input_gradient, int workers,
                   float* shares) {
  launch(gate_walks_backward, Index{workers} * groups_of(operands.extent), operands, packed(output_gradient),
         packed(input_gradient), workers, fours(shares));
}

void add_product(Extent extent, const float* sums, const void* product, const float* bias, float* output) {
  launch(add_products, rows_of(extent) * groups_of(extent), extent, fours(sums), packed(product), fours(bias),
         fours(output));
}

void recurrence(Recurrence operands) {
  const auto [extent, values, rates, states] = operands;
  launch(scan_channels, extent.examples * extent.channels, extent, values, rates, states);
}

void recurrence_backward(Recurrence operands, const float* output_gradient, float* values_gradient,
                         float* rates_gradient) {
  const auto [extent, values, rates, states] = operands;
  launch(scan_channels_backward, extent.examples * extent.channels, extent, values, rates, states,
         output_gradient, values_gradient, rates_gradient);
}

}  // namespace earshot::train::cuda
