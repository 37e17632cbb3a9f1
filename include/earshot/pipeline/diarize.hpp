#pragma once

#include "earshot/diarize/diarizer.hpp"
#include "earshot/extract/conversation.hpp"

namespace earshot::pipeline {

/// What told the speakers apart.
enum class Cue : std::uint8_t {
  kDictionary,  ///< Their places, with the given array or dictionary.
  kBlind,       ///< Their places, as learned from the recording.
  kVoice,       ///< Their voices, since there is one channel, or one mix, or all speak from one place.
  kChannel,     ///< Their channels, as in a call with a side on each, or with a microphone for each person.
};

/// What to tell the speakers apart by, in place of what the speech suggests.
enum class By : std::uint8_t { kVoice, kPlace, kChannel };

struct Options {
  /// An array, or a calibrated dictionary. By default one is learned from the recording.
  std::optional<diarize::Dictionary> dictionary;
  /// Its number of speakers holds for all cues. Its method and seats need a dictionary of directions.
  diarize::Options spatial;
  /// Speakers who sound like these people get their names.
  extract::Voices known;
  /// The model that tells voices apart, and that of the `known` ones.
  std::optional<extract::Model> model;
  int threads = 1;  ///< For every stage, in place of that of `spatial`. The result does not depend on it.
  extract::SpeakerRange range;  ///< Bounds a count that is not given, for all cues.
  bool fast = false;            ///< As in `extract::ConversationOptions` and `extract::Options`.
  std::optional<By> by;         ///< A dictionary allows only `kPlace`.

  /// Throws if a number is out of range.
  void check() const;
};

struct Diarization {
  Cue cue = Cue::kVoice;
  Timeline timeline;
  /// Each speaker once, with the azimuth of the seat where they said most, if that is known.
  std::vector<diarize::Speaker> speakers;
  /// The same turns, labelled by seat. Empty unless place told them apart.
  Timeline by_seat;
  extract::VoiceScores voice_scores;  ///< Of the speakers against the `known` voices.
  std::vector<int> channels;          ///< For `Cue::kChannel`: that of each of `speakers`, from 0.
  bool fits_geometry = true;          ///< False if the sound is unlike what the given array would hear.
};

/// Tells who spoke when, with the diarizer that suits the speech in the channels. Unless the seats, the count
/// or the names are given, voices keep a label with a person who changes or shares a seat. It reads the
/// recording several times.
Diarization diarize(AudioSource& recording, const Options& options = {}, const Progress& progress = {});

/// Gives a track for each speaker of `diarization`: by beamforming; for `Cue::kChannel` their channel without
/// the others' bleed; or for `Cue::kVoice` by the extractor. One track may be whole before another starts.
void separate(AudioSource& recording, const Diarization& diarization, const TrackSink& sink,
              const Options& options = {}, const Progress& progress = {});

/// As `extract::extract`, but if the voice has a channel to itself or with others, it is taken from there.
extract::Presence extract_voice(AudioSource& mixture, const extract::Voice& voice, const AudioSink& sink,
                                const Options& options = {}, const Progress& progress = {});

}  // namespace earshot::pipeline
