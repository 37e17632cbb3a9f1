#include "core/simd/kernels.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "core/check.hpp"

namespace earshot {
namespace {

constexpr std::array<std::string_view, 5> kNames{"baseline", "avx2", "avx-vnni", "avx512-vnni", "neon-dot"};

Isa choose_isa() {
  const char* cap = std::getenv("EARSHOT_MAX_ISA");  // NOLINT(concurrency-mt-unsafe): Earshot sets none
  const auto* name = cap == nullptr || *cap == 0 ? &kNames.back() : std::ranges::find(kNames, cap);
  if (name == kNames.end())
    fail("EARSHOT_MAX_ISA is ", cap, "; it must be baseline, avx2, avx-vnni, avx512-vnni or neon-dot");
  while (!is_supported(static_cast<Isa>(name - kNames.begin()))) --name;
  return static_cast<Isa>(name - kNames.begin());
}

}  // namespace

bool is_supported(Isa isa) {
#ifdef __x86_64__
  if (isa == Isa::kAvx2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (isa == Isa::kAvx512Vnni)
    return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw");
  if (isa == Isa::kAvxVnni) {
    // Older versions of clang have no name for it in their built-in.
    unsigned features = 0;
    unsigned unused = 0;
    return is_supported(Isa::kAvx2) && __get_cpuid_count(7, 1, &features, &unused, &unused, &unused) != 0 &&
           (features & bit_AVXVNNI) != 0;
  }
#elif defined(__aarch64__)
  if (isa == Isa::kNeonDot) return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
  return isa == Isa::kBaseline;
}

Isa best_isa() {
  static const Isa best = choose_isa();
  return best;
}

}  // namespace earshot
