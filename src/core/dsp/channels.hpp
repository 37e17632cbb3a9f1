#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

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

/// Replaces `mono` with the mean of the channels.
inline void mix_down(std::span<const float> interleaved, int channels, std::vector<float>& mono) {
  mono.resize(interleaved.size() / channels);
  with_channel_count(channels,
                     [from = interleaved.data(), to = mono.data(), frames = mono.size()](auto count) {
                       for (std::size_t frame = 0; frame < frames; ++frame) {
                         float sum = from[frame * count];
                         for (std::size_t channel = 1; channel < count; ++channel)
                           sum += from[frame * count + channel];
                         to[frame] = sum / static_cast<float>(count);
                       }
                     });
}

}  // namespace earshot
