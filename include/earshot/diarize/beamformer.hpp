#pragma once

#include "earshot/core/audio_source.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot::diarize {

struct BeamformerOptions {
  std::vector<int> channels;  ///< The microphones, counted from 0. By default all.
  int threads = 1;            ///< The result does not depend on it.
};

/// Splits an array's recording into a track for each speaker of `timeline`: their sound as the first
/// microphone has it, at its rate, length and alignment, and silent outside their turns. The sink's speakers
/// count in the order of `speakers_of(timeline)`, and it gets each stretch of time for all of them in turn.
///
/// A speaker must stay in one place. It reads the recording twice, in bounded memory.
void beamform(AudioSource& recording, const Timeline& timeline, const TrackSink& sink,
              const BeamformerOptions& options = {}, const Progress& progress = {});

}  // namespace earshot::diarize
