#include "common/processor_check.hpp"

#include <cstdio>
#include <cstdlib>

namespace earshot::apps {

#ifdef __x86_64__

// The compiler defines a macro such as __AVX2__ as 1 for each set that it may use.
#define EARSHOT_TEXT(value) #value
#define EARSHOT_NEED(macro, name) \
  if (EARSHOT_TEXT(macro)[0] == '1' && !__builtin_cpu_supports(name)) lacking = name

[[gnu::target("arch=x86-64,no-sse3")]] void check_processor() {
  __builtin_cpu_init();
  const char* lacking = nullptr;
  EARSHOT_NEED(__AVX512FP16__, "avx512fp16");
  EARSHOT_NEED(__AVX512BF16__, "avx512bf16");
  EARSHOT_NEED(__AVXVNNI__, "avxvnni");
  EARSHOT_NEED(__GFNI__, "gfni");
  EARSHOT_NEED(__AVX512VBMI2__, "avx512vbmi2");
  EARSHOT_NEED(__AVX512VBMI__, "avx512vbmi");
  EARSHOT_NEED(__AVX512VPOPCNTDQ__, "avx512vpopcntdq");
  EARSHOT_NEED(__AVX512VNNI__, "avx512vnni");
  EARSHOT_NEED(__AVX512VL__, "avx512vl");
  EARSHOT_NEED(__AVX512F__, "avx512f");
  EARSHOT_NEED(__BMI2__, "bmi2");
  EARSHOT_NEED(__FMA4__, "fma4");
  EARSHOT_NEED(__FMA__, "fma");
  EARSHOT_NEED(__AVX2__, "avx2");
  EARSHOT_NEED(__AVX__, "avx");
  EARSHOT_NEED(__SSE4_2__, "sse4.2");
  if (lacking == nullptr) return;
  // Not fprintf, whose fortified form is an inline function for the other processor.
  static_cast<void>(std::fputs("Earshot was built for a processor with ", stderr));
  static_cast<void>(std::fputs(lacking, stderr));
  static_cast<void>(
      std::fputs(", which this one lacks. To build it for any: cmake --preset portable && cmake --build "
                 "--preset portable\n",
                 stderr));
  std::_Exit(1);
}

#else

void check_processor() {}

#endif

}  // namespace earshot::apps
