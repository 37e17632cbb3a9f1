#pragma once

#include <filesystem>
#include <limits>
#include <span>
#include <vector>

#include "earshot/core/audio.hpp"

namespace earshot::extract {

struct TimeRange {
  double start_s = 0;
  double end_s = std::numeric_limits<double>::infinity();
};

/// Reads the recordings for a `Voice`: those of a voice profile, or a range of an audio file. It stops with
/// an error as soon as they pass `kMaxEnrolmentS`.
std::vector<Audio> read_enrolments(const std::filesystem::path& path, TimeRange range = {});

/// Saves a voice profile. It holds the recordings themselves, at 16 kHz, so that any later model can use it.
void write_profile(const std::filesystem::path& path, std::span<const Audio> enrolments);

}  // namespace earshot::extract
