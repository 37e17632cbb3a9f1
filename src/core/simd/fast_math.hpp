#pragma once

#include <cstdint>
#include <numbers>
#include <type_traits>

// A loop over these is vectorised, and several times faster than one over Eigen's exact functions.

namespace earshot {

/// e^x to 0.02%, for x up to 80; below −80 it stays at e⁻⁸⁰. It takes a float, or a kernel's vector of them.
template <class Real>
[[gnu::always_inline]] inline Real fast_exp(Real x) {
  using Whole = std::conditional_t<std::is_same_v<Real, float>, std::int32_t, decltype(x > 0)>;
  constexpr float kRounding = 0x1.8p23F;  // adding it leaves the nearest whole number in the low bits
  const Real power = (x > -80 ? x : -80) * std::numbers::log2e_v<float>;
  const Real whole = power + (kRounding + 127);
  const Real part = power - (whole - (kRounding + 127));
  return __builtin_bit_cast(Real, (__builtin_bit_cast(Whole, whole) & 0xFF) << 23) *
         (1 + part * (0.693283F + part * (0.242211F + part * 0.055008F)));
}

/// ln x to within 0.0001, for a normal x above 0.
[[gnu::always_inline]] inline float fast_log(float x) {
  const auto bits = __builtin_bit_cast(std::int32_t, x);
  const float part = __builtin_bit_cast(float, (bits & 0x7FFFFF) | 0x3F800000) - 1;
  return static_cast<float>((bits >> 23) - 127) * std::numbers::ln2_v<float> +
         part * (0.997447F + part * (-0.471283F + part * (0.225685F - part * 0.058753F)));
}

[[gnu::always_inline]] inline float fast_logistic(float logit) {
  return 1 / (1 + fast_exp(logit > -80 ? -logit : 80));
}

}  // namespace earshot
