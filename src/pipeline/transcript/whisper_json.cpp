#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/check.hpp"
#include "core/text/text_file.hpp"
#include "core/text/utf8.hpp"
#include "pipeline/transcript/parsers.hpp"
#include "pipeline/transcript/punctuation.hpp"
#include "pipeline/transcript/words.hpp"

namespace earshot::pipeline {
namespace {

using nlohmann::json;

/// Tokens that lie further outside their segment are on another clock.
constexpr double kSameClockS = 1;

/// whisper.cpp's alignment tells only where a token ends. After a pause, it is taken to be this long.
constexpr double kLongestTokenS = 0.3;

/// Null if there is none.
const json& member(const json& object, const char* key) {
  static const json none;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

double number_of(const json& value) { return value.is_number() ? value.get<double>() : NAN; }

std::string text_of(const json& value) {
  return value.is_string() ? with_stray_bytes(value.get_ref<const std::string&>()) : "";
}

/// The times and the text of a segment, a word or a token. A time that it lacks is NaN.
Word timed_text(const json& item) {
  // Before version 1.1, faster-whisper's words are tuples.
  if (item.is_array() && item.size() >= 3) return {number_of(item[0]), number_of(item[1]), text_of(item[2])};
  std::string text = text_of(member(item, item.contains("word") ? "word" : "text"));
  if (const json& offsets = member(item, "offsets"); offsets.is_object())
    return {number_of(member(offsets, "from")) / 1000, number_of(member(offsets, "to")) / 1000,
            std::move(text)};
  if (const json& pair = member(item, "timestamp"); pair.is_array() && pair.size() == 2)
    return {number_of(pair[0]), number_of(pair[pair[1].is_null() ? 0 : 1]), std::move(text)};
  return {number_of(member(item, "start")), number_of(member(item, "end")), std::move(text)};
}

/// With `--vad`, whisper.cpp counts the pauses that it cut out in a segment's times, but not in its tokens'.
/// Returns what turns a token's time into the recording's.
auto clock_of(const Segment& segment) {
  const double first_s = segment.words.front().start_s;
  const double length_s = segment.words.back().end_s - first_s;
  const bool differs = first_s < segment.start_s - kSameClockS && length_s >= 0;
  return [=, start_s = segment.start_s, end_s = segment.end_s](double time_s) {
    if (!differs) return time_s;
    return std::lerp(start_s, end_s, std::clamp((time_s - first_s) / std::max(length_s, 1e-3), 0.0, 1.0));
  };
}

/// Takes the times of whisper.cpp's `--dtw` if they are there, as they are far better than its others. The
/// segment then lasts as long as its words, as Whisper's do.
void add_tokens(Segment& segment, const json& tokens, double& aligned_until_s) {
  for (const json& token : tokens) segment.words.push_back(timed_text(token));
  const auto in_recording = clock_of(segment);
  bool is_first = true;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    Word& token = segment.words[index];
    const double end_s = number_of(member(tokens[index], "t_dtw")) / 100;
    if (end_s >= 0 && end_s <= kMaxSeconds && has_letters(token.text)) {
      token.start_s = std::max(aligned_until_s, in_recording(end_s) - kLongestTokenS);
      segment.end_s = token.end_s = aligned_until_s = std::max(aligned_until_s, in_recording(end_s));
      if (std::exchange(is_first, false)) segment.start_s = token.start_s;
    } else {
      token.start_s = in_recording(token.start_s);
      token.end_s = in_recording(token.end_s);
    }
  }
}

class JsonReader {
 public:
  explicit JsonReader(const std::string& name) : name_(name) {}

  /// Takes a whole result, a list of segments, or one segment.
  void add(const json& value) {
    const json* list = &value;
    for (const char* key : {"chunks", "transcription", "segments"}) {
      if (member(value, key).is_array()) list = &member(value, key);
    }
    keeps_stray_bytes_ = keeps_stray_bytes_ || value.contains("transcription");
    if (list->is_array()) {
      const std::size_t first = segments_.size();
      for (const json& segment : *list) add_segment(segment);
      share_out(member(value, "words"), first);
    } else if (value.contains("text") && (value.contains("start") || value.contains("offsets"))) {
      add_segment(value);
    } else {
      fail(name_,
           ": it has no \"segments\", \"transcription\" or \"chunks\" with times, as Whisper's JSON does");
    }
  }

  Transcript finish() {
    mend_characters(segments_);
    for (std::size_t index = 0; index < segments_.size(); ++index) {
      Segment& segment = segments_[index];
      if (is_utf8(segment.text) && is_utf8(segment.speaker)) continue;
      if (!keeps_stray_bytes_ || !is_utf8(segment.speaker)) refuse_encoding(place(index));
      // The model made up these bytes. Whisper writes U+FFFD for them too.
      std::string text;
      for (std::string_view rest = segment.text; !rest.empty();) append_character(text, take_character(rest));
      segment.text = text;
    }
    return std::move(segments_);
  }

 private:
  [[nodiscard]] std::string place(std::size_t index) const {
    return name_ + ": segment " + std::to_string(index + 1);
  }

  void add_segment(const json& item) {
    Word whole = timed_text(item);
    if (!member(item, "text").is_string() || std::isnan(whole.start_s) || std::isnan(whole.end_s))
      fail(place(segments_.size()), ": expected a \"text\", and numbers for its \"start\" and \"end\"");
    if (std::min(whole.start_s, whole.end_s) < 0 || std::max(whole.start_s, whole.end_s) > kMaxSeconds)
      fail(place(segments_.size()), ": ", kTimeOutOfRange);
    Segment segment{whole.start_s, whole.end_s, std::move(whole.text), {}, text_of(member(item, "speaker"))};
    const json& tokens = member(item, item.contains("offsets") ? "tokens" : "words");
    if (tokens.is_array() && !tokens.empty()) add_tokens(segment, tokens, aligned_until_s_);
    segments_.push_back(std::move(segment));
  }

  /// OpenAI's service lists the words beside the segments.
  void share_out(const json& words, std::size_t index) {
    if (!words.is_array() || index == segments_.size() || !segments_[index].words.empty()) return;
    for (const json& item : words) {
      Word word = timed_text(item);
      while (index + 1 < segments_.size() && word.start_s + word.end_s >= 2 * segments_[index + 1].start_s)
        ++index;
      segments_[index].words.push_back(std::move(word));
    }
  }

  const std::string& name_;
  Transcript segments_;
  double aligned_until_s_ = 0;
  bool keeps_stray_bytes_ = false;
};

}  // namespace

Transcript parse_whisper_json(std::string_view text, const std::string& name) {
  json values;
  try {
    values = json::parse(as_strict_json(text, name));
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();
    const std::string_view brief = cause.substr(0, cause.find("; last read"));
    fail(name, ": it is no valid JSON: ", brief.substr(brief.find(' ') + 1, 200));
  }
  JsonReader reader(name);
  for (const json& value : values) reader.add(value);
  return reader.finish();
}

}  // namespace earshot::pipeline
