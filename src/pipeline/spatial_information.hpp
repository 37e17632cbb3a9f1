#pragma once

#include "earshot/core/audio_source.hpp"

namespace earshot::pipeline {

/// Whether the channels are more than copies of one signal, each at a level of its own. It reads from the
/// start until they are, and rewinds.
bool has_spatial_information(AudioSource& recording);

}  // namespace earshot::pipeline
