#pragma once

#include "earshot/core/audio_source.hpp"

namespace earshot::diarize {

/// Those of `channels`, or of all if that is empty, that carry sound: dead and unplugged ones are left out,
/// unless fewer than two would remain. It reads from the start until all have been heard.
std::vector<int> live_channels(AudioSource& recording, std::vector<int> channels = {});

}  // namespace earshot::diarize
