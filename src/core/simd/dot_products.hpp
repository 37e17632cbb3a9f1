#pragma once

#include "core/simd/lanes.hpp"

// Integer dot products, for a kernel's source alone. Each lane of a factor is a word of `kInWord` integers.
// `multiply_add` adds their products to that lane of `sums`. The left factors have `kOffset` added.
// `narrowed` puts the low bits of the lanes side by side.

namespace earshot {
namespace {  // NOLINT(google-build-namespaces)

// NOLINTBEGIN(portability-simd-intrinsics): no portable expression compiles to these

struct Int16 {
  static constexpr int kInWord = 2;
  static constexpr int kOffset = 0;
  static constexpr bool kSumsInRuns = false;

  static auto narrowed(Ints values) {
#if EARSHOT_VECTOR_BITS == 512
    return _mm512_cvtepi32_epi16(__m512i(values));
#else
    using Shorts [[gnu::vector_size(2 * kLanes)]] = std::int16_t;
    return __builtin_convertvector(values, Shorts);
#endif
  }

  static Ints multiply_add(Ints sums, Ints left, Ints right) {
#if EARSHOT_VECTOR_BITS == 512
    return Ints(_mm512_dpwssd_epi32(__m512i(sums), __m512i(left), __m512i(right)));
#elif EARSHOT_VECTOR_BITS == 256 && EARSHOT_BYTE_PRODUCTS
    return Ints(_mm256_dpwssd_avx_epi32(__m256i(sums), __m256i(left), __m256i(right)));
#elif EARSHOT_VECTOR_BITS == 256
    return sums + Ints(_mm256_madd_epi16(__m256i(left), __m256i(right)));
#elif defined(__x86_64__)
    return sums + Ints(_mm_madd_epi16(__m128i(left), __m128i(right)));
#elif defined(__aarch64__)
    return sums + vpaddq_s32(vmull_s16(vget_low_s16(int16x8_t(left)), vget_low_s16(int16x8_t(right))),
                             vmull_high_s16(int16x8_t(left), int16x8_t(right)));
#else
    return sums + (left << 16 >> 16) * (right << 16 >> 16) + (left >> 16) * (right >> 16);
#endif
  }
};

#if EARSHOT_BYTE_PRODUCTS || EARSHOT_VECTOR_BITS == 256
struct Int8 {
  static constexpr int kInWord = 4;
  static constexpr int kOffset = byte_offset(kIsa);
  /// AVX2 has no dot product of bytes. There each half of a word sums its two products in a half of the lane,
  /// modulo 2 to the 16th, and the right factors must lie within 64 of zero.
  static constexpr bool kSumsInRuns = !multiplies_bytes(kIsa);

  static auto narrowed(Ints values) {
#if EARSHOT_VECTOR_BITS == 512
    return _mm512_cvtepi32_epi8(__m512i(values));
#elif EARSHOT_VECTOR_BITS == 256
    const __m256i bytes = _mm256_shuffle_epi8(__m256i(values), _mm256_set1_epi32(0x0C080400));
    return _mm_cvtsi128_si64(
        _mm_unpacklo_epi32(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1)));
#else
    using Chars [[gnu::vector_size(kLanes)]] = std::int8_t;
    return __builtin_convertvector(values, Chars);
#endif
  }

  static Ints multiply_add(Ints sums, Ints left, Ints right) {
#if EARSHOT_VECTOR_BITS == 512
    return Ints(_mm512_dpbusd_epi32(__m512i(sums), __m512i(left), __m512i(right)));
#elif EARSHOT_VECTOR_BITS == 256 && EARSHOT_BYTE_PRODUCTS
    return Ints(_mm256_dpbusd_avx_epi32(__m256i(sums), __m256i(left), __m256i(right)));
#elif EARSHOT_VECTOR_BITS == 256
    return Ints(_mm256_add_epi16(__m256i(sums), _mm256_maddubs_epi16(__m256i(left), __m256i(right))));
#else
    return vdotq_s32(sums, int8x16_t(left), int8x16_t(right));
#endif
  }
};
#else
using Int8 = Int16;
#endif

// NOLINTEND(portability-simd-intrinsics)

/// Words of the rounded `part(0)`, `part(1)` and so on.
template <class Factors, class Part>
[[gnu::always_inline]] inline Ints to_words(Part part) {
  constexpr int kBits = 32 / Factors::kInWord;
  Ints words{};
#pragma GCC unroll 4
  for (int index = 0; index < Factors::kInWord; ++index)
    words |= (rounded(part(index)) & ((1 << kBits) - 1)) << (kBits * index);
  return words;
}

/// Takes the share of the left factors' offset out of sums of products with `right`.
template <class Factors>
Ints less_offset(Ints sums, Ints right) {
  const Ints ones = Factors::multiply_add(Ints{}, Ints{} + 0x01010101, right);
  if constexpr (Factors::kSumsInRuns) {
    using Halves [[gnu::vector_size(sizeof(Ints))]] = std::uint16_t;
    return Ints(Halves(sums) - Halves(ones) * static_cast<std::uint16_t>(Factors::kOffset));
  }
  return sums - Factors::kOffset * ones;
}

/// The sum of both halves of each lane.
inline Ints widened(Ints halves) { return Int16::multiply_add(Ints{}, halves, Ints{} + 0x00010001); }

}  // namespace
}  // namespace earshot
