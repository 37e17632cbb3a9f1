#pragma once

#include "core/parallel/clips.hpp"

namespace earshot::extract {

struct ClipPlan {
  int rate_multiple;  ///< The working rate over `kRateHz`.
  ClipLayout layout;
  std::size_t tracks;
  int threads;
};

/// Gives each track's samples for the middle of a clip.
using ClipSplitter = std::function<std::vector<std::vector<float>>(const Clip&)>;

/// Reads the rest of `recording` as mono clips at the working rate, and writes their tracks at its own rate
/// and length.
void write_clips(AudioSource& recording, const ClipPlan& plan, const TrackSink& sink,
                 const Progress& progress, const ClipSplitter& split);

}  // namespace earshot::extract
