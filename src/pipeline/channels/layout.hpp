#pragma once

#include "earshot/speaker/activity.hpp"

namespace earshot::pipeline {

/// What a recording's channels are, judged from the frames that hold speech.
struct ChannelLayout {
  speaker::Activity activity;  ///< In the mix, by the fast detector.
  /// If there are two or more, each of these has a person of its own, as in a call or with a microphone each.
  std::vector<int> personal;
  /// Whether the speech reaches the channels in ways that change, as in a room. In one mix it never does.
  bool is_spatial = false;
};

/// Reads the recording once, from the start, unless it has one channel.
ChannelLayout layout_of(AudioSource& recording, int threads, const Progress& progress);

/// The seconds of `intervals`, which are in order, between two times.
double seconds_within(const std::vector<speaker::Interval>& intervals, double start_s, double end_s);

}  // namespace earshot::pipeline
