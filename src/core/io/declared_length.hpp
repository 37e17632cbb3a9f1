#pragma once

#include <optional>

#include "core/io/containers.hpp"

namespace earshot {

/// ffmpeg writes 2³² − 1 where it cannot know the length; sox and arecord write about 2³¹.
inline constexpr std::uint32_t kLeastUnknownBytes = 0x7FFF0000U;

/// The frames that a file's header declares, if it does. libsndfile reports only what the file holds.
std::optional<std::int64_t> declared_frames(SNDFILE* file, const SF_INFO& info, bool is_pipe);

}  // namespace earshot
