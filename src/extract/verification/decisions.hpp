#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace earshot::extract {

/// The extractor splits a mixture into two streams: its result, and the rest.
inline constexpr int kStreams = 2;

/// Which of them is the enrolled person, with a bit for each; or that a timeline says where they talk.
enum class Decision : std::uint8_t { kSilence, kKeep, kSwap, kBoth, kByTimeline };

constexpr bool passes(Decision decision, int stream) {
  return (static_cast<unsigned>(decision) >> stream & 1U) != 0;
}

/// What is known of a frame. All log-odds are of the enrolled person against someone else.
struct Evidence {
  /// What diarization alone can say of the person in it.
  enum class Kind : std::uint8_t { kFarFromSpeech, kSurelyAbsent, kSurelyPresent, kInDoubt };

  Kind kind = Kind::kFarFromSpeech;
  std::uint8_t speaker_count = 0;
  float speaker_log_odds = 0;  ///< Of whoever diarization finds here, from all their speech.
  /// How much more alike than usual all voices of the recording are to the enrolment, as when it shares their
  /// channel. The streams must reach this much higher.
  float shift = 0;
  std::array<float, kStreams> log_odds{};  ///< In doubt: of each stream, around this frame.
  std::array<float, kStreams> activity{};  ///< In doubt: whether each is heard in this frame, from 0 to 1.
};

/// The likeliest decisions on consecutive frames, by the Viterbi algorithm. What is sure is left to the
/// timeline.
std::vector<Decision> decide(std::span<const Evidence> frames);

}  // namespace earshot::extract
