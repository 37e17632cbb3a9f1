#pragma once

#include <cstddef>
#include <type_traits>

namespace earshot {

/// Calls `body` with the number of channels, as a constant if it is a common one: then loops over interleaved
/// samples are vectorised.
template <class Body>
void with_channel_count(int channels, const Body& body) {
  switch (channels) {
    case 1:
      return body(std::integral_constant<std::size_t, 1>());
    case 2:
      return body(std::integral_constant<std::size_t, 2>());
    case 4:
      return body(std::integral_constant<std::size_t, 4>());
    case 8:
      return body(std::integral_constant<std::size_t, 8>());
    default:
      return body(static_cast<std::size_t>(channels));
  }
}

}  // namespace earshot
