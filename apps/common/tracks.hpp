#pragma once

#include "common/batch.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot::apps {

/// Writes `<stem>/<speaker>.wav` for each speaker, with what `separate` passes to the sink, and then the
/// job's output, `text`. Tracks of speakers whom only an earlier timeline there named are removed.
void write_tracks(Job& job, const MergedSource& input, const Timeline& timeline, const std::string& text,
                  const std::string& audio_extension, const std::function<void(const TrackSink&)>& separate);

}  // namespace earshot::apps
