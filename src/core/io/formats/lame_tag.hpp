#pragma once

#include "core/io/descriptor.hpp"

namespace earshot {

/// Sets the padding in the LAME tag of an MP3 that FFmpeg wrote, so that it decodes to just `frames`. FFmpeg
/// 5 declares too little where the padding spans two MP3 frames.
void set_mp3_length(const Descriptor& file, std::int64_t frames, int sample_rate_hz);

}  // namespace earshot
