#pragma once

#include "core/parallel/clips.hpp"
#include "speaker/detection/pyannet.hpp"
#include "speaker/detection/segmentation.hpp"

// The segmentation model slides over a recording in windows of 10 s, as it was trained. Each frame is in two.

namespace earshot::speaker {

inline constexpr std::size_t kSlideSamples = 5UL * kRateHz;
/// Six windows start in each clip, and run side by side.
inline constexpr ClipLayout kSlidingLayout{kSlideSamples, 6 * kSlideSamples, kSlideSamples};

/// What a window says of a frame, times its weight there.
struct Votes {
  float weight = 0;
  Eigen::RowVector3f count_probabilities =
      Eigen::RowVector3f::Zero();  ///< The probabilities of silence, one talker and overlap.
  float change = 0;  ///< From 0 to 1: how unlike the local speakers are just before and just after.

  Votes& operator+=(const Votes& other) {
    weight += other.weight;
    count_probabilities += other.count_probabilities;
    change += other.change;
    return *this;
  }
};

struct WindowVotes {
  LocalSpeakers speakers;
  std::vector<Votes> votes;  ///< For each of their frames.
};

/// The windows that start in a clip's middle. The recording's last one is moved back, to end with it.
std::vector<WindowVotes> slide_over(const Clip& clip, const PyanNet& network);

}  // namespace earshot::speaker
