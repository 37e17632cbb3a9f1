#pragma once

#include "earshot/core/audio_source.hpp"

namespace earshot::pipeline {

/// Whether the channels are only copies of one at different gains, which no array's are. For an array it
/// reads no more than a second or so.
bool are_copies(AudioSource& recording);

}  // namespace earshot::pipeline
