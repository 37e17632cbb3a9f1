#pragma once

#include <algorithm>

#include "core/arrays.hpp"
#include "earshot/speaker/activity.hpp"
#include "speaker/features/band_features.hpp"

namespace earshot::speaker {

/// Diarization by voice counts time in frames of 20 ms.
inline constexpr int kFrameSamples = 320;
inline constexpr double kFrameS = static_cast<double>(kFrameSamples) / kRateHz;

/// More threads would pass 300 MB, and would wait for the one that reads.
inline constexpr int kMaxThreads = 8;

/// Consecutive frames.
using Frames = Steps;

/// Who talks in one window of the segmentation model. It numbers the people anew in each window.
struct LocalSpeakers {
  static constexpr int kCount = 3;

  Frames frames;
  Eigen::Matrix<float, Eigen::Dynamic, kCount, Eigen::RowMajor> activity;  ///< Each one's probability.

  /// How far a frame's result is trusted: most in the middle, where it has context on both sides.
  [[nodiscard]] float weight(Eigen::Index frame) const;
};

/// What a detector finds in a recording.
struct Segmentation {
  double seconds = 0;
  std::vector<std::uint8_t> speaker_counts;  ///< In each frame: 0, 1, or 2 for more.
  /// The fast detector leaves these two empty. Both are in order.
  std::vector<LocalSpeakers> local;
  std::vector<Eigen::Index> changes;  ///< The frames at which one speaker takes over from another.
};

Segmentation segment(AudioSource& recording, const DetectionOptions& options, const Progress& progress);

/// The longest runs of the first `frames` in which `holds(frame)`.
template <class Holds>
std::vector<Frames> runs_of(Eigen::Index frames, const Holds& holds) {
  std::vector<Frames> runs;
  for (Eigen::Index frame = 0; frame < frames; ++frame) {
    if (!holds(frame)) continue;
    if (runs.empty() || runs.back().end < frame) runs.push_back({frame, frame});
    ++runs.back().end;
  }
  return runs;
}

/// The runs with from `least` to `most` talkers.
inline std::vector<Frames> runs_of(const Segmentation& segmentation, int least, int most = 2) {
  return runs_of(std::ssize(segmentation.speaker_counts), [&](Eigen::Index frame) {
    return segmentation.speaker_counts[frame] >= least && segmentation.speaker_counts[frame] <= most;
  });
}

inline Interval interval_of(Frames frames, const Segmentation& segmentation) {
  return {static_cast<double>(frames.first) * kFrameS,
          std::min(static_cast<double>(frames.end) * kFrameS, segmentation.seconds)};
}

}  // namespace earshot::speaker
