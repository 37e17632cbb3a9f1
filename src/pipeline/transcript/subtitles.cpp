#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/check.hpp"
#include "core/text/text.hpp"
#include "core/text/text_file.hpp"
#include "core/text/utf8.hpp"
#include "pipeline/transcript/parsers.hpp"
#include "pipeline/transcript/words.hpp"

namespace earshot::pipeline {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// Removes the run of `letters` that `text` starts with.
std::string_view take_run(std::string_view& text, std::string_view letters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(run.size());
  return run;
}

bool is_number(std::string_view line) { return !take_run(line, kDigits).empty() && line.empty(); }

bool starts_with_word(std::string_view line, std::string_view word) {
  return line.starts_with(word) &&
         (line.size() == word.size() || line[word.size()] == ' ' || line[word.size()] == '\t');
}

/// An empty cue, if the line holds its times. What follows them, such as a position, is passed over.
std::optional<Segment> timing_of(std::string_view line) {
  const double start_s = take_timestamp(line);
  // Word processors turn the arrow's hyphens into a dash.
  if (start_s < 0 || take_run(line, " \t->–—").find('>') == std::string_view::npos) return {};
  const double end_s = take_timestamp(line);
  if (end_s < 0 || !(line.empty() || line[0] == ' ' || line[0] == '\t')) return {};
  return Segment{start_s, end_s};
}

bool is_broken_timing(std::string_view line) {
  const std::string_view start = line.substr(0, line.find("-->"));
  const auto digits =
      std::ranges::count_if(start, [](char letter) { return letter >= '0' && letter <= '9'; });
  return start.size() < line.size() && start.find(':') != std::string_view::npos &&
         2 * digits >= std::ssize(start);
}

/// Goes by the lines of times, since people leave out blank lines and numbers, or put blank lines in a cue.
class SubtitleParser {
 public:
  SubtitleParser(std::string_view text, const std::string& name) : rest_(text), name_(name) {}

  Transcript parse() {
    for (std::size_t number = 1; !rest_.empty(); ++number) {
      const std::string_view line = take_line(rest_);
      if (std::optional<Segment> next = timing_of(line)) {
        finish_cue();
        cue_ = std::move(next);
        lines_.push_back(number);
        in_comment_ = false;
      } else if (line.empty()) {
        in_comment_ = false;
      } else if (starts_comment(line)) {
        in_comment_ = true;
      } else if (is_broken_timing(line) || !(in_comment_ || names_next_cue(line) || add_to_cue(line))) {
        fail(name_, ":", number, ": expected a cue's times, such as \"00:01:02,500 --> 00:01:04,000\"",
             cue_ ? "" : "; a transcript is SRT, WebVTT or Whisper's JSON");
      }
      after_blank_ = line.empty();
    }
    finish_cue();
    mend_characters(cues_);
    for (std::size_t index = 0; index < cues_.size(); ++index) {
      if (!is_utf8(cues_[index].text)) refuse_encoding(name_ + ":" + std::to_string(lines_[index]));
    }
    return std::move(cues_);
  }

 private:
  /// WebVTT's header, and its blocks that are no cues.
  bool starts_comment(std::string_view line) {
    if (starts_with_word(line, "WEBVTT") && (!cue_ || is_webvtt_)) return is_webvtt_ = true;
    return is_webvtt_ && after_blank_ &&
           (starts_with_word(line, "NOTE") || (!cue_ && (line == "STYLE" || line == "REGION")));
  }

  bool names_next_cue(std::string_view line) {
    const bool is_index = is_number(line) && (!cue_ || is_numbered_);
    if (!is_index && !(is_webvtt_ && after_blank_)) return false;
    std::string_view ahead = rest_;
    std::string_view next = take_line(ahead);
    if (next.empty() && is_index && after_blank_) next = take_line(ahead);
    if (!timing_of(next) && !is_broken_timing(next)) return false;
    is_numbered_ = is_numbered_ || is_index;
    return true;
  }

  bool add_to_cue(std::string_view line) {
    if (cue_) cue_->text.append(cue_->text.empty() ? "" : "\n").append(line);
    return cue_.has_value();
  }

  void finish_cue() {
    if (!cue_) return;
    remove_markup(*cue_, is_webvtt_);
    if (std::max(cue_->start_s, cue_->end_s) > kMaxSeconds)
      fail(name_, ":", lines_.back(), ": ", kTimeOutOfRange);
    if (!is_utf8(cue_->speaker)) refuse_encoding(name_ + ":" + std::to_string(lines_.back()));
    cues_.push_back(std::move(*cue_));
  }

  std::string_view rest_;
  const std::string& name_;
  Transcript cues_;
  std::optional<Segment> cue_;
  std::vector<std::size_t> lines_;  ///< Where each cue's times are.
  bool is_webvtt_ = false;
  bool is_numbered_ = false;
  bool in_comment_ = false;
  bool after_blank_ = true;
};

}  // namespace

double take_timestamp(std::string_view& text) {
  const auto take_number = [&](double& value) {
    const std::string_view digits = take_run(text, kDigits);
    const bool is_read =
        std::from_chars(digits.data(), digits.data() + digits.size(), value).ec == std::errc();
    return is_read && digits.size() < 10 ? digits.size() : 0;
  };
  const auto take = [&](std::string_view marks) {
    const bool is_there = !text.empty() && marks.find(text[0]) != std::string_view::npos;
    text.remove_prefix(is_there ? 1 : 0);
    return is_there;
  };
  double seconds = 0;
  double part = 0;
  int parts = 0;
  do {
    if (take_number(part) == 0 || (parts > 0 && part >= 60)) return -1;
    seconds = 60 * seconds + part;
  } while (++parts < 3 && take(":"));
  if (parts == 1) return -1;
  if (!take(".,")) return seconds;
  const std::size_t places = take_number(part);
  const double scale = std::pow(10, places);
  return places == 0 ? -1 : (seconds * scale + part) / scale;
}

Transcript parse_subtitles(std::string_view text, const std::string& name) {
  return SubtitleParser(text, name).parse();
}

}  // namespace earshot::pipeline
