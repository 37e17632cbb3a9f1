#include "common/stored_timeline.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "earshot/core/error.hpp"
#include "earshot/core/files.hpp"

namespace earshot::apps {
namespace {

using nlohmann::json;

/// One object with all turns, or under `--online` a line for each.
StoredTimeline from_json(const std::string& text) {
  StoredTimeline stored;
  std::istringstream values(text);
  for (json value; (values >> std::ws).peek() != EOF;) {
    values >> value;
    const bool is_whole = value.contains("turns");
    for (const json& turn : is_whole ? value.at("turns") : json::array({value}))
      stored.turns.push_back({turn.at("start"), turn.at("end"), turn.at("speaker")});
    for (const json& speaker : is_whole ? value.at("speakers") : json::array({value})) {
      if (speaker.contains("azimuth"))
        stored.azimuths_deg[speaker.at(is_whole ? "name" : "speaker")] = speaker.at("azimuth");
    }
  }
  return stored;
}

}  // namespace

std::optional<StoredTimeline> read_stored_timeline(const std::filesystem::path& path) {
  if (std::error_code no; !std::filesystem::is_regular_file(path, no)) return {};
  try {
    if (const std::string text = read_file(path); text.starts_with('{')) return from_json(text);
    const auto recordings = read_rttm(path);
    if (recordings.size() > 1) return {};
    return StoredTimeline{recordings.empty() ? Timeline() : recordings.begin()->second};
  } catch (const Error&) {
    return {};
  } catch (const json::exception&) {
    return {};
  }
}

}  // namespace earshot::apps
