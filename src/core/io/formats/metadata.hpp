#pragma once

#include <sndfile.h>

#include "earshot/core/audio_file.hpp"

namespace earshot {

/// The format, the channel mask and the tags of an open file.
Encoding encoding_of(SNDFILE* file, const SF_INFO& info);

/// Gives a new file those of `like` that its format holds.
void write_metadata(SNDFILE* file, const SF_INFO& info, const Encoding& like);

/// That of `like` if it has this many channels, and otherwise 0.
std::uint32_t channel_mask_for(const Encoding& like, int channels);

/// The one layout that FLAC, Vorbis and Opus have for this many channels, or 0 for more than eight.
std::uint32_t standard_channel_mask(int channels);

}  // namespace earshot
