#pragma once

#include <cstdint>
#include <string_view>

// What splitting a transcript needs to know of the world's scripts.

namespace earshot::pipeline {

/// Also the no-break and ideographic ones.
bool is_space(char32_t character);

/// Whether it belongs to a script without spaces between words, such as Chinese, Japanese or Thai.
bool is_unspaced(char32_t character);

/// Whether it ends a sentence or a clause.
bool is_stop(char32_t character);

/// Whether it belongs with what is before it, as a comma, a closing bracket or a combining mark does.
bool clings_to_previous(char32_t character);

/// Whether it belongs with what is after it, as an opening bracket does.
bool clings_to_next(char32_t character);

/// Whether `text` has more than white space and punctuation.
bool has_letters(std::string_view text);

enum class Ending : std::uint8_t { kNone, kClause, kSentence };

/// What the punctuation after the last letter of `text` ends.
Ending ending_of(std::string_view text);

}  // namespace earshot::pipeline
