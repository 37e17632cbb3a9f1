#pragma once

#include <optional>

#include "earshot/core/timeline.hpp"

namespace earshot::apps {

struct StoredTimeline {
  Timeline turns;
  std::map<std::string, double> azimuths_deg;
};

/// Reads the timeline of one recording in any format that the tools write. Empty if the file holds none.
std::optional<StoredTimeline> read_stored_timeline(const std::filesystem::path& path);

}  // namespace earshot::apps
