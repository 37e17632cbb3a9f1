#pragma once

#include <functional>
#include <vector>

#include "earshot/core/audio_source.hpp"

namespace earshot::extract {

/// How a long recording is cut into overlapping clips, in samples at the working rate.
struct ClipLayout {
  int rate_multiple = 1;   ///< The working rate over `kRateHz`.
  std::size_t kept = 0;    ///< The middle of a clip, which goes into the result.
  std::size_t margin = 0;  ///< On each side: all that the middle depends on.
};

struct Clip {
  std::span<const float> samples;  ///< Mono, at the working rate, with the margins.
  std::int64_t start = 0;          ///< Where `samples` starts in the recording.
  std::size_t lead = 0;            ///< The samples before the middle.
  std::size_t kept = 0;
};

/// Does a clip's work, on any thread, and returns what hands the result on. Those are called in order, on one
/// thread.
using ClipWork = std::function<std::function<void()>(const Clip&)>;

/// Reads the rest of `source` as clips, `threads` at a time. `at_end` gets the source's number of frames
/// before the last clips are worked on.
void for_each_clip(AudioSource& source, ClipLayout layout, int threads, const ClipWork& work,
                   const Progress& progress, const std::function<void(std::int64_t)>& at_end);

/// Reads the rest of `source` as one channel at `rate_hz`. `at_end` is as above.
void drain_mono(AudioSource& source, int rate_hz, const AudioSink& sink, const Progress& progress,
                const std::function<void(std::int64_t)>& at_end);

}  // namespace earshot::extract
