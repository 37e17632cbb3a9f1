#pragma once

#include <vector>

#include "core/simd/kernels.hpp"

namespace earshot {

inline std::vector<Isa> supported_isas() {
  std::vector isas{Isa::kBaseline, Isa::kAvx2, Isa::kAvxVnni, Isa::kAvx512Vnni, Isa::kNeonDot};
  std::erase_if(isas, [](Isa isa) { return !is_supported(isa); });
  return isas;
}

}  // namespace earshot
