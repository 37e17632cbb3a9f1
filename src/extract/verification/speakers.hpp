#pragma once

#include "extract/find_speakers.hpp"
#include "extract/verification/decisions.hpp"

namespace earshot::extract {

inline constexpr const char* kTarget = "target";

/// What a diarization says of an enrolled person.
struct VerifiedSpeakers {
  std::vector<Evidence> evidence;  ///< For each frame, but for that of the streams.
  /// Theirs are labelled `kTarget`. It is empty unless they say enough in a conversation to enrol from.
  Timeline timeline;
  std::optional<float> best_log_odds;  ///< Of the speaker who is most like them.
};

/// Compares each speaker's lone speech with the enrolment.
VerifiedSpeakers verify_speakers(const Diarized& diarized, const Voice::Impl& enrolled);

}  // namespace earshot::extract
