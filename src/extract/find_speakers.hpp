#pragma once

#include "earshot/extract/conversation.hpp"
#include "speaker/clustering/observations.hpp"

namespace earshot::extract {

/// The result of `find_speakers`, with what it stands on.
struct Diarized {
  speaker::Observations observed;
  Timeline timeline;
};

Diarized diarize_by_voice(AudioSource& recording, const ConversationOptions& options,
                          const Progress& progress);

}  // namespace earshot::extract
