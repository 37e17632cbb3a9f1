#pragma once

#include <optional>

#include "earshot/pipeline/transcript.hpp"

namespace earshot::apps {

/// Names are as RTTM holds them, like those of tracks.
struct StoredTimeline {
  Timeline turns;  ///< Or the times of the transcript, in a format that holds only that.
  std::map<std::string, double> azimuths_deg;
  std::optional<pipeline::Transcript> transcript;
  /// Whether it has cues or labels that are a name alone, as any subtitle or label might be taken for.
  bool may_be_other_text = false;
};

/// Reads the timeline of one recording in any format that the tools write. Empty if the file holds none.
std::optional<StoredTimeline> read_stored_timeline(const std::filesystem::path& path);

/// The same for any format but RTTM. Throws if `bytes` are in one of them and hold no timeline.
std::optional<StoredTimeline> parse_stored_timeline(const std::string& bytes);

/// Whether it is a name that Earshot makes up, such as `speaker1`.
bool is_default_name(std::string_view name);

}  // namespace earshot::apps
