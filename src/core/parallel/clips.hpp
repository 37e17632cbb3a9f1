#pragma once

#include "core/parallel/parallel.hpp"
#include "earshot/core/audio_source.hpp"

namespace earshot {

/// How a recording is cut into overlapping clips, in frames.
struct ClipLayout {
  std::size_t before = 0;  ///< With `after`, the margins: all that the middle depends on.
  std::size_t kept = 0;    ///< The middle. The clips' middles follow on from each other.
  std::size_t after = 0;
};

/// At the ends of the recording, a clip has less than its layout says.
struct Clip {
  std::span<const float> samples;  ///< Interleaved, with the margins. Valid until the result is handed on.
  std::int64_t start = 0;          ///< The frame of the recording at which `samples` starts.
  std::size_t lead = 0;            ///< The frames before the middle.
  std::size_t kept = 0;
};

using ClipWork = std::function<HandOn(const Clip&)>;

/// Reads the rest of `source`, and gives each clip's work to `OrderedWork`.
void for_each_clip(AudioSource& source, ClipLayout layout, int threads, const Progress& progress,
                   const ClipWork& work);

}  // namespace earshot
