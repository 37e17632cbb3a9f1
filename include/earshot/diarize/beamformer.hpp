#pragma once

#include "earshot/core/audio_source.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot::diarize {

/// Splits an array's recording into a track for each speaker of `timeline`: their sound as the first of
/// `channels` has it, at its rate, length and alignment, and silent outside their turns. `channels` counts
/// from 0, and by default holds all. `sink` gets the tracks interleaved, in the order of
/// `speakers_of(timeline)`.
///
/// A speaker must stay in one place. It reads the recording twice, in bounded memory.
void beamform(AudioSource& recording, const Timeline& timeline, const AudioSink& sink,
              std::vector<int> channels = {}, const Progress& progress = {}, int threads = 1);

}  // namespace earshot::diarize
