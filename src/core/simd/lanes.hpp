#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include <cstddef>
#include <utility>

#include "core/simd/kernels.hpp"

// Vector registers, for a kernel's source alone. Such a file may call no inline function with external
// linkage: the linker could keep its copy, with instructions that the machine lacks, for the whole program.

namespace earshot {
namespace {  // NOLINT(google-build-namespaces)

using Index = std::ptrdiff_t;

constexpr Isa kIsa = Isa::EARSHOT_ISA;
constexpr int kLanes = EARSHOT_VECTOR_BITS / 32;

using Floats [[gnu::vector_size(4 * kLanes)]] = float;
using Ints [[gnu::vector_size(4 * kLanes)]] = std::int32_t;

template <class Vector>
Vector load(const void* from) {
  Vector vector;
  __builtin_memcpy(&vector, from, sizeof(vector));
  return vector;
}

[[maybe_unused]] inline std::uint16_t first_lanes(Index count) {
  return static_cast<std::uint16_t>((1U << count) - 1);
}

/// Loads the first `count` lanes, or all if there are fewer. The others are zero.
inline Floats load(const float* from, Index count) {
  if (count >= kLanes) [[likely]]
    return load<Floats>(from);
#if EARSHOT_VECTOR_BITS == 512
  return _mm512_maskz_loadu_ps(first_lanes(count), from);
#else
  Floats values{};
  for (int lane = 0; lane < count; ++lane) values[lane] = from[lane];
  return values;
#endif
}

template <class Vector>
void store(Vector values, void* to) {
  __builtin_memcpy(to, &values, sizeof(values));
}

/// Stores the first `count` lanes, or all if there are fewer.
inline void store(Floats values, float* to, Index count) {
  if (count >= kLanes) [[likely]]
    return store(values, to);
#if EARSHOT_VECTOR_BITS == 512
  _mm512_mask_storeu_ps(to, first_lanes(count), values);
#else
  for (int lane = 0; lane < count; ++lane) to[lane] = values[lane];
#endif
}

inline Floats to_floats(Ints values) { return __builtin_convertvector(values, Floats); }

/// The low 16 bits of each lane hold the nearest whole number plus `offset`, in two's complement.
inline Ints rounded(Floats values, int offset = 0) {
  return Ints(values + (0x1.8p23F + static_cast<float>(offset)));
}

inline Floats larger(Floats left, Floats right) { return left > right ? left : right; }

inline Floats magnitude(Floats values) { return Floats(Ints(values) & INT32_MAX); }

inline Floats root(Floats values) {
  for (int lane = 0; lane < kLanes; ++lane) values[lane] = __builtin_sqrtf(values[lane]);
  return values;
}

/// Rounds the same way in any loop; of an expression, the compiler fuses some and not others.
inline Floats add_square(Floats sums, Floats values) {
#if EARSHOT_VECTOR_BITS == 512
  return _mm512_fmadd_ps(values, values, sums);
#elif EARSHOT_VECTOR_BITS == 256
  return _mm256_fmadd_ps(values, values, sums);
#elif defined(__FMA__)
  return _mm_fmadd_ps(values, values, sums);
#elif defined(__aarch64__)
  return vfmaq_f32(sums, values, values);
#else
  return sums + values * values;
#endif
}

/// Combines the lanes of each of `kLanes` vectors, which it overwrites. Lane n of the result is vector n's.
template <class Combine>
Floats combine_each(Floats* vectors, Combine combine) {
  return [&]<int... kLane>(std::integer_sequence<int, kLane...>) {
#pragma GCC unroll 4
    for (Index count = kLanes / 2; count > 0; count /= 2) {
#pragma GCC unroll 8
      for (Index i = 0; i < count; ++i) {
        vectors[i] = combine(__builtin_shufflevector(vectors[2 * i], vectors[2 * i + 1], (2 * kLane)...),
                             __builtin_shufflevector(vectors[2 * i], vectors[2 * i + 1], (2 * kLane + 1)...));
      }
    }
    return vectors[0];
  }(std::make_integer_sequence<int, kLanes>());
}

inline Floats sum_each(Floats* vectors) {
  return combine_each(vectors, [](Floats left, Floats right) { return left + right; });
}

}  // namespace
}  // namespace earshot
