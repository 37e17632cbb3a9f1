#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace earshot::apps {

/// `talk-m4a.m4a` for `talk.m4a`.
std::filesystem::path with_format_in_stem(const std::filesystem::path& path);

/// The paths as they are, except that a format which is only read gives way to any other file of its stem.
std::vector<std::filesystem::path> with_distinct_stems(std::vector<std::filesystem::path> paths);

/// The stems, except that those which RTTM would take for one become `mon_audio` for `mon/audio.wav`.
std::vector<std::string> recording_names(const std::vector<std::filesystem::path>& paths);

}  // namespace earshot::apps
