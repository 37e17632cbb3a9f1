#pragma once

#include <cstdint>

// A hot kernel is compiled once for each instruction set, by `earshot_kernels` in CMake, so that a portable
// build has the fast ones too.

namespace earshot {

enum class Isa : std::uint8_t { kBaseline, kAvx2, kAvx512Vnni };

/// Kernels keep their tables in groups of this many values, whatever the width of the registers.
inline constexpr int kGroup = 16;

/// In a product of 16 bits, both factors are vectors of at most this length, so no sum can overflow.
inline constexpr float kUnitLength = 32000;

/// Whether products of 8 bits are faster than those of 16. Then one factor is made unsigned, by
/// `kByteOffset`.
constexpr bool multiplies_bytes(Isa isa) { return isa == Isa::kAvx512Vnni; }
inline constexpr int kByteOffset = 128;

inline Isa best_isa() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw")) return Isa::kAvx512Vnni;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return Isa::kAvx2;
#endif
  return Isa::kBaseline;
}

/// Runs `Kernel<isa>::run`.
template <template <Isa> class Kernel, class Operands>
void run_kernel(const Operands& operands, [[maybe_unused]] Isa isa = best_isa()) {
#ifdef __x86_64__
  if (isa == Isa::kAvx512Vnni) return Kernel<Isa::kAvx512Vnni>::run(operands);
  if (isa == Isa::kAvx2) return Kernel<Isa::kAvx2>::run(operands);
#endif
  Kernel<Isa::kBaseline>::run(operands);
}

}  // namespace earshot
