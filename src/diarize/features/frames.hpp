#pragma once

#include "core/parallel/parallel.hpp"
#include "earshot/core/audio_source.hpp"
#include "earshot/core/stft.hpp"

namespace earshot::diarize {

/// The samples of consecutive frames, as `StftAnalyzer` would cut them.
struct Frames {
  std::span<const float> samples;  ///< Interleaved.
  StftShape shape;
  std::size_t channels = 1;
  std::int64_t first = 0;  ///< The number of the first frame in the recording.

  [[nodiscard]] std::int64_t end() const {
    return first +
           std::max<std::int64_t>(static_cast<std::int64_t>(samples.size() / channels) - shape.delay(), 0) /
               shape.hop;
  }
  std::span<const float> operator[](std::int64_t frame) const {
    return samples.subspan((frame - first) * shape.hop * channels, shape.size * channels);
  }
};

/// Few enough that their samples do not push a dictionary out of the cache.
inline constexpr int kFramesTogether = 16;

struct Framing {
  StftShape shape;
  int together = kFramesTogether;
  int empty_after = 0;  ///< Pieces with no frames that follow the last, for work that lags.
};

/// Reads a recording from its start, and gives the work on each few frames to `OrderedWork`. The last are
/// fewer, or none. Returns the recording's length.
std::int64_t read_frames(AudioSource& recording, Framing framing, int threads, const Progress& progress,
                         const std::function<HandOn(const Frames&)>& work);

}  // namespace earshot::diarize
