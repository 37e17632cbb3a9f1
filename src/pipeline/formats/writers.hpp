#pragma once

#include <cmath>

#include "earshot/pipeline/annotation.hpp"

namespace earshot::pipeline {

/// `text` as UTF-8, with a space for each control character.
std::string on_one_line(std::string_view text);

/// In double quotes, with those in it doubled, as CSV and Praat have it.
std::string in_quotes(std::string_view text);

inline std::int64_t to_milliseconds(double seconds) { return std::llround(seconds * 1000); }

/// With three decimals.
std::string as_seconds(std::int64_t milliseconds);

std::string to_json(const Annotation& annotation);

// `rows` are a transcript's segments, or turns as segments without text.
std::string to_srt(Transcript rows);
std::string to_webvtt(Transcript rows);
std::string to_textgrid(const Transcript& rows, double seconds);

}  // namespace earshot::pipeline
