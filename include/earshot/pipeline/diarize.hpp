#pragma once

#include "earshot/diarize/diarizer.hpp"
#include "earshot/extract/conversation.hpp"

namespace earshot::pipeline {

/// What told the speakers apart.
enum class Cue : std::uint8_t {
  kDictionary,  ///< Their places, with the given array or dictionary.
  kBlind,       ///< Their places, as learned from the recording.
  kVoice,       ///< Their voices, since there is one channel, or its copies, or all speak from one place.
};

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

  /// Throws if a number is out of range.
  void check() const;
};

struct Diarization {
  Cue cue = Cue::kVoice;
  Timeline timeline;
  /// Each speaker once, with the azimuth of the seat where they said most, if that is known.
  std::vector<diarize::Speaker> speakers;
  /// The same turns, labelled by seat. Empty for `Cue::kVoice`.
  Timeline by_seat;
  extract::VoiceScores voice_scores;  ///< Of the speakers against the `known` voices.
};

/// Tells who spoke when, with the diarizer that suits the recording. Unless the seats, the count or the names
/// are given, voices keep a label with a person who changes or shares a seat. It reads the recording several
/// times.
Diarization diarize(AudioSource& recording, const Options& options = {}, const Progress& progress = {});

/// Gives a track for each speaker of `diarization`: by beamforming, or for `Cue::kVoice` by the extractor.
void separate(AudioSource& recording, const Diarization& diarization, const TrackSink& sink,
              const Options& options = {}, const Progress& progress = {});

}  // namespace earshot::pipeline
