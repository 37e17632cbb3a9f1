#include "pipeline/transcript/words.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/check.hpp"
#include "core/text/text.hpp"
#include "core/text/utf8.hpp"
#include "pipeline/transcript/punctuation.hpp"

namespace earshot::pipeline {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// How far on a token is looked for: past a phrase that someone has typed into the text.
constexpr std::size_t kReachBytes = 128;

/// A token's place in the text, and its times.
struct Span {
  std::size_t from = 0;
  std::size_t to = 0;
  double start_s = 0;
  double end_s = 0;

  [[nodiscard]] double time_at(std::size_t at) const {
    return std::lerp(start_s, end_s,
                     static_cast<double>(std::clamp(at, from, to) - from) / static_cast<double>(to - from));
  }
};

/// Where `token` stands, if only white space and punctuation lie between `at` and it.
std::size_t next_to(std::string_view text, std::size_t at, std::string_view token) {
  const std::size_t gap = text.substr(at, kReachBytes + token.size()).find(token);
  return gap == kNowhere || has_letters(text.substr(at, gap)) ? kNowhere : at + gap;
}

/// Where the first of `tokens` stands. A place further on counts only if the second follows it there.
std::size_t find_token(std::string_view text, std::size_t at, std::span<const Word> tokens) {
  const std::string_view token = trim(tokens[0].text);
  if (token.empty()) return kNowhere;
  if (const std::size_t place = next_to(text, at, token); place != kNowhere) return place;
  const std::string_view reach = text.substr(0, at + kReachBytes + token.size());
  for (std::size_t place = reach.find(token, at); place != kNowhere; place = reach.find(token, place + 1)) {
    if (tokens.size() == 1 || next_to(text, place + token.size(), trim(tokens[1].text)) != kNowhere)
      return place;
  }
  return kNowhere;
}

/// Leaves out punctuation, to which whisper.cpp gives the time of the pause after it.
std::vector<Span> spans_of(std::string_view text, std::span<const Word> tokens) {
  std::vector<Span> spans;
  for (std::size_t at = 0; !tokens.empty(); tokens = tokens.subspan(1)) {
    const Word& token = tokens[0];
    const std::size_t place = find_token(text, at, tokens);
    if (place == kNowhere) continue;
    at = place + trim(token.text).size();
    const bool is_timed = token.start_s >= 0 && token.start_s <= kMaxSeconds && token.end_s <= kMaxSeconds;
    if (is_timed && has_letters(token.text))
      spans.push_back({place, at, token.start_s, std::max(token.start_s, token.end_s)});
  }
  return spans;
}

/// Cuts before white space, and in a script that has none, between tokens and after a stop.
std::vector<std::string_view> chunks_of(std::string_view text, std::span<const Span> spans) {
  std::vector<std::string_view> chunks;
  std::size_t from = 0;
  char32_t previous = ' ';
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t at = text.size() - rest.size();
    const char32_t character = take_character(rest);
    while (!spans.empty() && spans[0].from < at) spans = spans.subspan(1);
    const bool token_starts = !spans.empty() && spans[0].from == at;
    const bool parts_unspaced = (is_unspaced(previous) || is_unspaced(character)) &&
                                (token_starts || clings_to_next(character) || is_stop(previous)) &&
                                !clings_to_next(previous) && !clings_to_previous(character);
    if (!is_space(previous) && (is_space(character) || parts_unspaced)) {
      chunks.push_back(text.substr(from, at - from));
      from = at;
    }
    previous = character;
  }
  chunks.push_back(text.substr(from));
  return chunks;
}

/// Gives punctuation that stands alone to a word: French's " ?" to the last, and a dash to the next.
std::vector<Word> words_of(std::span<const std::string_view> chunks) {
  std::vector<Word> words;
  std::string waiting;
  for (const std::string_view chunk : chunks) {
    if (has_letters(chunk)) {
      words.push_back({.text = std::exchange(waiting, "").append(chunk)});
    } else {
      char32_t mark = ' ';
      for (std::string_view rest = chunk; is_space(mark) && !rest.empty();) mark = take_character(rest);
      const bool closes = waiting.empty() && !words.empty() && clings_to_previous(mark);
      (closes ? words.back().text : waiting) += chunk;
    }
  }
  if (!words.empty()) words.back().text += waiting;
  return words;
}

void set_times(Segment& segment, std::span<const Span> spans) {
  std::size_t from = 0;
  Word previous{.end_s = std::min(segment.start_s, spans[0].start_s)};
  for (Word& word : segment.words) {
    const std::size_t to = from + word.text.size();
    while (!spans.empty() && spans[0].to <= from) spans = spans.subspan(1);
    const auto own = std::ranges::partition_point(spans, [&](const Span& span) { return span.from < to; });
    if (own == spans.begin()) {
      word.start_s = previous.end_s;
      word.end_s = spans.empty() ? segment.end_s : spans[0].start_s;
    } else {
      word.start_s = spans[0].time_at(from);
      word.end_s = std::prev(own)->time_at(to);
    }
    previous.start_s = word.start_s = std::max(word.start_s, previous.start_s);
    previous.end_s = word.end_s = std::max(word.end_s, word.start_s);
    from = to;
  }
}

}  // namespace

void check_times(double start_s, double end_s) {
  in_range("an end in seconds", end_s, in_range("a start in seconds", start_s, 0, kMaxSeconds), kMaxSeconds);
}

void mend_characters(Transcript& transcript) {
  std::string* last = nullptr;
  for (Segment& segment : transcript) {
    std::string& text = segment.text;
    if (last != nullptr) {
      const auto whole = std::ranges::find_if_not(text, is_continuation);
      last->append(text.begin(), whole);
      text.erase(text.begin(), whole);
    }
    if (!text.empty()) last = &text;
  }
}

void cut_into_words(Segment& segment) {
  segment.text = std::string(trim(segment.text));
  std::vector<Span> spans = spans_of(segment.text, segment.words);
  segment.words.clear();
  if (spans.empty()) return;
  segment.words = words_of(chunks_of(segment.text, spans));
  set_times(segment, spans);
}

}  // namespace earshot::pipeline
