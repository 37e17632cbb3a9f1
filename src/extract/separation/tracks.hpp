#pragma once

#include "earshot/extract/conversation.hpp"

namespace earshot::extract {

struct TrackPlan {
  const Timeline& timeline;
  const Voices& voices;
  std::vector<std::string> speakers;  ///< All of the timeline's, those whose tracks are wanted first.
  std::size_t wanted;
};

/// `separate`, for some of the speakers.
void write_tracks(AudioSource& recording, const TrackPlan& plan, const TrackSink& sink,
                  const Options& options, const Progress& progress);

}  // namespace earshot::extract
