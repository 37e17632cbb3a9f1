#pragma once

#include "earshot/pipeline/transcript.hpp"

// Each parser gives the segments as the file has them: their words are tokens, as `cut_into_words` takes
// them.

namespace earshot::pipeline {

inline constexpr std::string_view kTimeOutOfRange = "a time must be from 0 to 1,000,000 seconds";

/// SRT or WebVTT.
Transcript parse_subtitles(std::string_view text, const std::string& name);

Transcript parse_whisper_json(std::string_view text, const std::string& name);

/// Makes a list of the JSON values in `text`, and lets a strict parser read what recognizers write: NaN
/// becomes null, and control characters and stray bytes in strings are escaped.
std::string as_strict_json(std::string_view text, const std::string& name);

/// A string of `as_strict_json`, with its stray bytes back.
std::string with_stray_bytes(std::string_view text);

/// Turns the marked-up text of a cue into plain text, with its voice and the times within it.
void remove_markup(Segment& cue, bool is_webvtt);

/// Removes `[hours:]minutes:seconds[.fraction]` from the start of `text`. Negative if it is not there.
double take_timestamp(std::string_view& text);

/// Invisible. SRT has no escapes, so this goes into what a player would take for markup.
inline constexpr std::string_view kWordJoiner = "\u2060";

}  // namespace earshot::pipeline
