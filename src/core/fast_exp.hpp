#pragma once

#include <cstdint>
#include <numbers>

namespace earshot {

/// e^x to 0.02%, for x up to 80; below −80 it stays at e⁻⁸⁰. A loop over it is vectorised, and several times
/// faster than one over Eigen's exact function.
[[gnu::always_inline]] inline float fast_exp(float x) {
  const float biased = (x > -80 ? x : -80) * std::numbers::log2e_v<float> + 127;
  const auto whole = static_cast<std::int32_t>(biased);
  const float part = biased - static_cast<float>(whole);
  return __builtin_bit_cast(float, whole << 23) *
         (1 + part * (0.695424F + part * (0.226308F + part * 0.078024F)));
}

}  // namespace earshot
