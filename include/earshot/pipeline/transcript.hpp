#pragma once

#include "earshot/core/timeline.hpp"

namespace earshot::pipeline {

struct Word {
  double start_s = 0;
  double end_s = 0;
  std::string text;  ///< With its punctuation, and with the white space before it.

  bool operator==(const Word&) const = default;
};

/// A subtitle's cue, or a segment of a recognizer's output.
struct Segment {
  double start_s = 0;
  double end_s = 0;
  std::string text;         ///< Plain UTF-8, which may have several lines.
  std::vector<Word> words;  ///< Joined, they are `text`. Empty if their times are not known.
  std::string speaker;

  bool operator==(const Segment&) const = default;
};

using Transcript = std::vector<Segment>;

inline constexpr std::size_t kMaxTranscriptBytes = std::size_t{128} << 20U;

/// Who said the words of a recording in which nobody was heard.
inline constexpr std::string_view kUnknownSpeaker = "unknown";

/// Reads SRT, WebVTT, or the JSON of Whisper, whisper.cpp, faster-whisper or Transformers, whichever `text`
/// is. A subtitle's styling is dropped, and so are segments without text. Messages start with `name`.
Transcript parse_transcript(std::string_view text, const std::string& name = "transcript");

/// The path "-" is standard input.
Transcript read_transcript(const std::filesystem::path& path);

/// Gives each segment its speaker, and splits one with word times where the speaker changes. No word is lost,
/// altered or moved. A word in a pause or an overlap goes by the nearest turns and by the rest of its
/// sentence. `timeline` may have up to `kMaxTracks` speakers.
///
/// The words of a transcript of your own need no white space or punctuation, if `text` has them.
Transcript assign_speakers(Transcript transcript, const Timeline& timeline);

}  // namespace earshot::pipeline
