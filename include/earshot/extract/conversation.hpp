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

inline constexpr int kMaxSpeakersFound = 12;

struct ConversationOptions {
  /// How many people there are, up to `kMaxSpeakersFound`. By default they are counted.
  std::optional<int> speakers;
  Model model;
  int threads = 1;
};

/// Tells who spoke when by the voices alone. The speakers are "speaker1" and so on, in the order of their
/// first turns.
Timeline find_speakers(AudioSource& recording, const ConversationOptions& options = {},
                       const Progress& progress = {});

using Voices = std::map<std::string, Voice>;

/// Learns each speaker's voice from the recording: from the overlap-free speech that is most typical of them.
/// A speaker with less than `kMinEnrolmentS` of sound is left out.
Voices estimate_voices(AudioSource& recording, const Timeline& timeline, const Model& model = {},
                       const Progress& progress = {}, int threads = 1);

/// New names, for `rename_speakers`: each `known` person's, for the `heard` speaker who sounds most like
/// them, if any does. Another speaker of `timeline` who had that name gets a number after it.
std::map<std::string, std::string> name_speakers(const Timeline& timeline, const Voices& heard,
                                                 const Voices& known);

/// For a timeline whose labels are seats, the person of each turn, counted from 0. A seat is one person, and
/// two seats are two, unless the voices clearly say otherwise.
std::vector<int> identify_turns(AudioSource& recording, const Timeline& timeline, const Model& model = {},
                                const Progress& progress = {}, int threads = 1);

/// Splits the recording into a mono track for each speaker of `timeline`, at its rate, length and alignment.
/// Wherever someone speaks, the tracks add up to the recording; elsewhere they are silent.
void separate(AudioSource& recording, const Timeline& timeline, const Voices& voices, const TrackSink& sink,
              const Options& options = {}, const Progress& progress = {});

}  // namespace earshot::extract
