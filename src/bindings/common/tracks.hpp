#pragma once

#include "earshot/pipeline/diarize.hpp"

namespace earshot::bindings {

struct Separation {
  pipeline::Diarization diarization;
  std::vector<Audio> tracks;  ///< In the order of `speakers_of(diarization.timeline)`.
};

/// Diarizes, and keeps each speaker's track in memory.
Separation separate_all(AudioSource& recording, pipeline::Options options, const Progress& progress);

/// The same for a given timeline, by voice.
Separation separate_given(AudioSource& recording, const Timeline& timeline, const pipeline::Options& options,
                          const Progress& progress);

}  // namespace earshot::bindings
