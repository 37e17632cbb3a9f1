#pragma once

#include "earshot/core/audio_source.hpp"
#include "earshot/core/timeline.hpp"
#include "speaker/embedding/encoder.hpp"

namespace earshot::speaker {

/// A row for each turn: the unit embedding of a few seconds of it, times those seconds, or zeros.
Matrix embed_turns(AudioSource& recording, const Timeline& timeline, const Encoder& encoder, int threads,
                   const Progress& progress);

}  // namespace earshot::speaker
