#pragma once

#include <map>
#include <optional>
#include <string>

#include "earshot/core/timeline.hpp"
#include "earshot/extract/extractor.hpp"

// Recordings of people taking turns, with no enrolment. These calls hear the mean of the channels. Each reads
// its source from the start, some more than once; their memory grows by about 20 MB for each hour. No result
// depends on the number of threads.

namespace earshot::extract {

inline constexpr int kMaxSpeakersFound = 32;

/// How many people there may be.
struct SpeakerRange {
  int least = 1;
  int most = kMaxSpeakersFound;

  /// The range, or just `speakers` if that is given. Throws if the numbers are out of order or of range.
  [[nodiscard]] SpeakerRange checked(std::optional<int> speakers = {}) const;
};

struct ConversationOptions {
  /// How many people there are, up to `kMaxSpeakersFound`. By default they are counted.
  std::optional<int> speakers;
  Model model;
  int threads = 1;
  /// Bounds the count. If as many as `kMaxSpeakersFound` are found, there may have been more.
  SpeakerRange range;
  bool fast = false;  ///< Uses the fast detector, and embeds half as many windows.
};

/// Tells who spoke when by the voices alone: it detects speech, embeds it, clusters the embeddings and
/// resegments. The speakers are "speaker1" and so on, in the order of their first turns.
Timeline find_speakers(AudioSource& recording, const ConversationOptions& options = {},
                       const Progress& progress = {});

using Voices = std::map<std::string, Voice>;

struct VoiceOptions {
  Model model;
  int threads = 1;
};

/// Learns each speaker's voice from the recording: from the overlap-free speech that is most typical of them.
/// A speaker with less than `kMinEnrolmentS` of sound is left out.
Voices estimate_voices(AudioSource& recording, const Timeline& timeline, const VoiceOptions& options = {},
                       const Progress& progress = {});

/// For each `heard` speaker, under their new name if `names` has one: the probability that they are each
/// `known` person.
using VoiceScores = std::map<std::string, std::map<std::string, double>>;
VoiceScores score_voices(const Voices& heard, const Voices& known,
                         const std::map<std::string, std::string>& names = {});

/// New names, for `rename_speakers`: each `known` person's, for the `heard` speaker who is likeliest
/// to be them, if that is likelier than not. Another speaker of `timeline` who had that name gets a number
/// after it.
std::map<std::string, std::string> name_speakers(const Timeline& timeline, const Voices& heard,
                                                 const Voices& known);

/// For a timeline whose labels are seats, the person of each turn, counted from 0. A seat is one person, and
/// two seats are two, unless the voices clearly say otherwise.
std::vector<int> identify_turns(AudioSource& recording, const Timeline& timeline,
                                const VoiceOptions& options = {}, const Progress& progress = {});

/// Splits the recording into a mono track for each speaker of `timeline`, at its rate, length and alignment.
/// Wherever someone speaks, the tracks add up to the recording; elsewhere they are silent.
void separate(AudioSource& recording, const Timeline& timeline, const Voices& voices, const TrackSink& sink,
              const Options& options = {}, const Progress& progress = {});

}  // namespace earshot::extract
