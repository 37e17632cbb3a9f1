#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <cstddef>

#include "core/kernels.hpp"

// Vector registers, for a kernel's source alone. Such a file may call no inline function with external
// linkage: the linker could keep its copy, with instructions that the machine lacks, for the whole program.

namespace earshot {
namespace {  // NOLINT(google-build-namespaces)

constexpr Isa kIsa = Isa::EARSHOT_ISA;
constexpr int kLanes = 4 << static_cast<int>(kIsa);

using Floats [[gnu::vector_size(4 * kLanes)]] = float;
using Ints [[gnu::vector_size(4 * kLanes)]] = std::int32_t;

template <class Vector>
Vector load(const void* from) {
  Vector vector;
  __builtin_memcpy(&vector, from, sizeof(vector));
  return vector;
}

/// Stores the first `count` lanes, or all if there are fewer.
inline void store(Floats values, float* to, std::ptrdiff_t count) {
  if (count >= kLanes) {
    __builtin_memcpy(to, &values, sizeof(values));
  } else {
    for (int lane = 0; lane < count; ++lane) to[lane] = values[lane];
  }
}

inline Floats to_floats(Ints values) { return __builtin_convertvector(values, Floats); }

/// Each lane of the factors holds two 16-bit numbers. Adds both of their products to that lane of `sums`.
inline Ints add_products(Ints sums, Ints left, Ints right) {
  // NOLINTBEGIN(portability-simd-intrinsics): no portable expression compiles to these
#if EARSHOT_VECTOR_BITS == 512
  return Ints(_mm512_dpwssd_epi32(__m512i(sums), __m512i(left), __m512i(right)));
#elif EARSHOT_VECTOR_BITS == 256
  return sums + Ints(_mm256_madd_epi16(__m256i(left), __m256i(right)));
#elif defined(__x86_64__)
  return sums + Ints(_mm_madd_epi16(__m128i(left), __m128i(right)));
#else
  return sums + (left << 16 >> 16) * (right << 16 >> 16) + (left >> 16) * (right >> 16);
#endif
  // NOLINTEND(portability-simd-intrinsics)
}

/// Rounds. What does not fit, such as NaN from a damaged model, gives 0.
inline std::int16_t to_int16(float value) {
  return static_cast<std::int16_t>(
      __builtin_fabsf(value) < INT16_MAX ? value + __builtin_copysignf(0.5F, value) : 0);
}

}  // namespace
}  // namespace earshot
