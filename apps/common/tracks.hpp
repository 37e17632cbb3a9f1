#pragma once

#include "common/batch.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot::apps {

/// Writes `<stem>/<speaker>.wav` for each speaker, with what `separate` passes to the sink, and then the
/// job's output, `text`. Other tracks that Earshot wrote there are removed. Throws if someone else's files
/// are in the way.
void write_tracks(Job& job, const MergedSource& input, const Timeline& timeline, const std::string& text,
                  const std::string& audio_extension, const std::function<void(const TrackSink&)>& separate);

/// Writes the job's output, `text`, and no tracks. A later `write_tracks` may replace it.
void write_timeline(const Job& job, const std::string& text);

}  // namespace earshot::apps
