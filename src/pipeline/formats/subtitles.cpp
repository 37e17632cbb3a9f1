#include <algorithm>

#include "core/text/text.hpp"
#include "pipeline/formats/writers.hpp"
#include "pipeline/transcript/parsers.hpp"

namespace earshot::pipeline {
namespace {

std::string timestamp(std::int64_t milliseconds, char decimal_mark) {
  const auto padded = [](std::int64_t value, std::size_t width) {
    const std::string digits = std::to_string(value);
    return std::string(width - std::min(width, digits.size()), '0') + digits;
  };
  return padded(milliseconds / 3600000, 2) + ':' + padded(milliseconds / 60000 % 60, 2) + ':' +
         padded(milliseconds / 1000 % 60, 2) + decimal_mark + padded(milliseconds % 1000, 3);
}

/// A cue must end after it starts.
std::string timing_line(const Segment& cue, char decimal_mark) {
  const std::int64_t start = to_milliseconds(cue.start_s);
  return timestamp(start, decimal_mark) + " --> " +
         timestamp(std::max(to_milliseconds(cue.end_s), start + 1), decimal_mark) + '\n';
}

/// Leaves out blank lines, which would end the cue.
std::string cue_lines(std::string_view text) {
  std::string lines;
  for (const std::string_view part : split(text, "\r\n")) {
    const std::string line = on_one_line(part);
    if (!trim(line).empty()) lines.append(lines.empty() ? "" : "\n").append(trim(line));
  }
  return lines;
}

std::string webvtt_escaped(std::string_view text) {
  std::string escaped;
  for (const char& letter : text)
    escaped += letter == '&'   ? "&amp;"
               : letter == '<' ? "&lt;"
               : letter == '>' ? "&gt;"
                               : std::string_view(&letter, 1);
  return escaped;
}

/// By number, since FFmpeg takes a named reference or a brace for the end of the tag.
std::string voice_tag(std::string_view name) {
  std::string tag = "<v ";
  for (const char letter : name) {
    const bool is_plain = std::string_view("&<>{}\\").find(letter) == std::string_view::npos;
    tag += is_plain ? std::string(1, letter) : "&#" + std::to_string(int{letter}) + ';';
  }
  return tag + '>';
}

/// Breaks up HTML's tags, the codes of ASS, and arrows, which would start a cue.
std::string srt_escaped(std::string_view text) {
  const bool has_tag_end = text.find('>') != std::string_view::npos;
  std::string escaped;
  for (; !text.empty(); text.remove_prefix(1)) {
    escaped += text[0];
    const bool is_code = text[0] == '\\' || (text[0] == '{' && text.substr(1, 2).find_first_of("\\:") < 2);
    if (is_code || (text[0] == '<' && has_tag_end) || text.starts_with("->")) escaped += kWordJoiner;
  }
  return escaped;
}

/// Players that draw with libass hide whatever is in braces, so a name gets full-width ones.
std::string srt_name(std::string_view speaker) {
  std::string name;
  for (const char& letter : on_one_line(speaker))
    name += letter == '{' ? "｛" : letter == '}' ? "｝" : std::string_view(&letter, 1);
  return name;
}

}  // namespace

std::string to_srt(Transcript rows) {
  std::ranges::stable_sort(rows, {}, &Segment::start_s);
  std::string srt;
  std::size_t number = 0;
  for (const Segment& cue : rows) {
    const std::string text = cue_lines(cue.text);
    srt += std::to_string(++number) + '\n' + timing_line(cue, ',') +
           srt_escaped(srt_name(cue.speaker) + (text.empty() ? "" : ": " + text)) + "\n\n";
  }
  return srt;
}

std::string to_webvtt(Transcript rows) {
  std::ranges::stable_sort(rows, {}, &Segment::start_s);
  std::string vtt = "WEBVTT\n\n";
  for (const Segment& cue : rows) {
    const std::string name = on_one_line(cue.speaker);
    const std::string text = cue_lines(cue.text);
    vtt += timing_line(cue, '.') + voice_tag(name) + webvtt_escaped(text.empty() ? name : text) + "\n\n";
  }
  return vtt;
}

}  // namespace earshot::pipeline
