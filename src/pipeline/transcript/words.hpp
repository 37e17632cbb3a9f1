#pragma once

#include "earshot/pipeline/transcript.hpp"

namespace earshot::pipeline {

/// The latest time that a transcript or a timeline may hold.
inline constexpr double kMaxSeconds = 1e6;

/// Throws unless they are in order, and from 0 to `kMaxSeconds`.
void check_times(double start_s, double end_s);

/// whisper.cpp may end a segment within a character. This moves the rest of it there from the next ones.
void mend_characters(Transcript& transcript);

/// Trims the segment's text, and cuts it into words, which take their times from the tokens that `words`
/// held. A token may be several words, or part of a word or of a character. One that the text lacks is passed
/// over, and a word without a token gets the time between its neighbours.
void cut_into_words(Segment& segment);

}  // namespace earshot::pipeline
