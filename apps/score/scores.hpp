#pragma once

#include "common/batch.hpp"
#include "earshot/eval/metrics.hpp"

namespace earshot::apps {

/// Each is a file, or a folder.
struct ScoreFlags {
  std::filesystem::path estimate;
  std::filesystem::path reference;
  std::filesystem::path mixture;
  std::filesystem::path baseline;
  std::filesystem::path uem;
  bool match = false;
  eval::DerOptions der;
};

std::vector<std::filesystem::path> rttm_files_under(const std::filesystem::path& folder);

// These return a row for each reference, with its "name" and its scores or its "error", and then one for all.
// A row with scores may have a "warning".

std::vector<Json> score_audio(const ScoreFlags& flags);
std::vector<Json> score_timelines(const ScoreFlags& flags);

}  // namespace earshot::apps
