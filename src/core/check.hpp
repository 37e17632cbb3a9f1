#pragma once

#include <span>
#include <sstream>
#include <string_view>

#include "earshot/core/error.hpp"

namespace earshot {

/// Throws an `Error` whose message is the parts, printed one after the other.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Error(message.str());
}

/// Returns `value`, or throws if it is NaN or outside `low` to `high`.
template <class Number>
Number in_range(std::string_view what, Number value, std::type_identity_t<Number> low,
                std::type_identity_t<Number> high) {
  const bool inside = value >= low && value <= high;
  if (!inside) fail(what, " is ", value, "; it must be from ", low, " to ", high);
  return value;
}

/// Samples beyond this are no audio, and their powers would overflow. Unscaled 24-bit integers pass.
inline constexpr float kMaxSample = 1e7F;

/// Throws if a sample is NaN, infinite or beyond `kMaxSample`.
void check_samples(std::span<const float> samples);

}  // namespace earshot
