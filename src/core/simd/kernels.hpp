#pragma once

#include <cstdint>

// A hot kernel is compiled once for each instruction set, by `earshot_kernels` in CMake, so that a portable
// build has the fast ones too.

namespace earshot {

/// Those of each architecture go from the slowest to the fastest. The baseline is SSE2 or NEON.
enum class Isa : std::uint8_t { kBaseline, kAvx2, kAvxVnni, kAvx512Vnni, kNeonDot };

/// Whether this CPU has it.
bool is_supported(Isa isa);
/// The fastest that this CPU has, up to the one that the environment's `EARSHOT_MAX_ISA` names.
Isa best_isa();

/// Kernels keep their tables in groups of this many values, whatever the width of the registers.
inline constexpr int kGroup = 16;

/// In a product of 16 bits, both factors are vectors of at most this length, so no sum can overflow.
inline constexpr float kUnitLength = 32000;

/// Whether it has a dot product of bytes.
constexpr bool multiplies_bytes(Isa isa) { return isa > Isa::kAvx2; }
/// On x86 one factor of such a product is unsigned, so it has this added.
constexpr int byte_offset(Isa isa) { return isa == Isa::kNeonDot ? 0 : 128; }
/// AVX2 sums products of bytes in 16 bits, over runs of this many 32-bit words.
inline constexpr int kRunWords = 16;

/// Runs `Kernel<isa>::run`.
template <template <Isa> class Kernel, class Operands>
void run_kernel(const Operands& operands, [[maybe_unused]] Isa isa = best_isa()) {
#ifdef __x86_64__
  if (isa == Isa::kAvx512Vnni) return Kernel<Isa::kAvx512Vnni>::run(operands);
  if (isa == Isa::kAvxVnni) return Kernel<Isa::kAvxVnni>::run(operands);
  if (isa == Isa::kAvx2) return Kernel<Isa::kAvx2>::run(operands);
#elif defined(__aarch64__)
  if (isa == Isa::kNeonDot) return Kernel<Isa::kNeonDot>::run(operands);
#endif
  Kernel<Isa::kBaseline>::run(operands);
}

}  // namespace earshot
