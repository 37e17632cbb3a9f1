#pragma once

#include "earshot/pipeline/diarize.hpp"

namespace earshot::pipeline {

/// Diarizes each of `channels` by itself, without the others' bleed. A channel is one person, unless `shared`
/// allows more and its voices clearly say so.
Diarization diarize_by_channel(AudioSource& recording, const std::vector<int>& channels, bool shared,
                               const extract::ConversationOptions& options, const Progress& progress);

/// The tracks of such a diarization, channel after channel: of all speakers, or of `only` one.
void separate_by_channel(AudioSource& recording, const Diarization& diarization, const TrackSink& sink,
                         const extract::ConversationOptions& options, const Progress& progress,
                         const std::optional<std::string>& only = {});

}  // namespace earshot::pipeline
