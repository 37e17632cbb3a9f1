#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

#include "core/check.hpp"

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

/// The number of frames in interleaved samples. Throws if the last is not whole.
inline std::size_t whole_frames(std::span<const float> interleaved, std::size_t channels) {
  if (interleaved.size() % channels != 0)
    fail(interleaved.size(), " samples are no whole number of frames of ", channels, " channels");
  return interleaved.size() / channels;
}

}  // namespace earshot
