#include "earshot/pipeline/annotation.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/text/text.hpp"
#include "earshot/core/files.hpp"
#include "pipeline/formats/writers.hpp"
#include "pipeline/transcript/words.hpp"

namespace earshot::pipeline {
namespace {

/// A spreadsheet runs a cell that starts like a formula, even in quotes, but not after an apostrophe.
std::string csv_cell(std::string_view text) {
  const std::string line = on_one_line(text);
  const bool is_formula = trim(line).substr(0, 1).find_first_of("=+-@") == 0;
  return in_quotes(is_formula ? "'" + line : line);
}

std::string times_of(const Segment& row, char separator) {
  return as_seconds(to_milliseconds(row.start_s)) + separator + as_seconds(to_milliseconds(row.end_s)) +
         separator;
}

/// RFC 4180. Excel reads what is not ASCII as UTF-8 only after a byte-order mark.
std::string to_csv(const Transcript& rows, bool has_text) {
  std::string csv = has_text ? "start,end,speaker,text\r\n" : "start,end,speaker\r\n";
  for (const Segment& row : rows)
    csv += times_of(row, ',') + csv_cell(row.speaker) + (has_text ? "," + csv_cell(row.text) : "") + "\r\n";
  if (std::ranges::any_of(csv, [](unsigned char byte) { return byte >= 0x80; })) csv.insert(0, "\uFEFF");
  return csv;
}

std::string to_audacity(const Transcript& rows) {
  std::string labels;
  for (const Segment& row : rows)
    labels += times_of(row, '\t') + on_one_line(row.speaker) +
              (row.text.empty() ? "" : ": " + on_one_line(row.text)) + '\n';
  return labels;
}

Transcript rows_of(const Annotation& annotation) {
  Transcript rows = annotation.transcript.value_or(Transcript());
  if (!annotation.transcript) {
    for (const Turn& turn : annotation.timeline)
      rows.push_back({turn.start_s, turn.end_s, "", {}, turn.speaker});
  }
  for (Segment& row : rows) {
    check_times(row.start_s, row.end_s);
    for (const Word& word : row.words) check_times(word.start_s, word.end_s);
    if (trim(on_one_line(row.speaker)).empty()) row.speaker = kUnknownSpeaker;
  }
  return rows;
}

}  // namespace

std::string on_one_line(std::string_view text) {
  std::string line = as_utf8(std::string(text));
  std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
  return line;
}

std::string in_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string as_seconds(std::int64_t milliseconds) {
  return fixed(static_cast<double>(milliseconds) / 1000, 3);
}

std::optional<Format> format_of(const std::filesystem::path& path) {
  for (const FormatName& known : kFormats) {
    if (lower_case(path.extension()) == lower_case(std::string(known.extension))) return known.format;
  }
  return {};
}

std::string to_text(const Annotation& annotation, Format format) {
  switch (format) {
    case Format::kRttm:
      return to_rttm(annotation.timeline, annotation.recording);
    case Format::kJson:
      return to_json(annotation);
    case Format::kSrt:
      return to_srt(rows_of(annotation));
    case Format::kVtt:
      return to_webvtt(rows_of(annotation));
    case Format::kCsv:
      return to_csv(rows_of(annotation), annotation.transcript.has_value());
    case Format::kAudacity:
      return to_audacity(rows_of(annotation));
    case Format::kTextGrid:
      check_times(0, annotation.seconds);
      return to_textgrid(rows_of(annotation), annotation.seconds);
  }
  fail("there is no format ", static_cast<int>(format));
}

void write_annotation(const std::filesystem::path& path, const Annotation& annotation) {
  const std::optional<Format> format = format_of(path);
  if (!format)
    fail(path.string(), ": its name must end in .rttm, .json, .srt, .vtt, .csv, .txt or .TextGrid");
  write_file(path, to_text(annotation, *format));
}

}  // namespace earshot::pipeline
