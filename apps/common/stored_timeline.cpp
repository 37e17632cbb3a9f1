#include "common/stored_timeline.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/check.hpp"
#include "core/text/text.hpp"
#include "core/text/text_file.hpp"
#include "earshot/core/files.hpp"

namespace earshot::apps {
namespace {

using nlohmann::json;
using pipeline::Segment;
using pipeline::Transcript;

/// One object with all turns, or under `--online` a line for each.
StoredTimeline from_json(const std::string& text) try {
  StoredTimeline stored;
  const auto add_turn = [&](const json& turn) {
    stored.turns.push_back({turn.at("start"), turn.at("end"), turn.at("speaker")});
  };
  const auto add_seat = [&](const json& speaker, const char* name) {
    if (speaker.contains("azimuth")) stored.azimuths_deg[speaker.at(name)] = speaker.at("azimuth");
  };
  std::istringstream values(text);
  for (json value; (values >> std::ws).peek() != EOF;) {
    values >> value;
    if (!value.contains("turns")) {
      add_turn(value);
      add_seat(value, "speaker");
      continue;
    }
    for (const json& turn : value.at("turns")) add_turn(turn);
    for (const json& speaker : value["speakers"]) add_seat(speaker, "name");
    if (value.contains("segments") && !stored.transcript)
      stored.transcript = pipeline::parse_transcript(text);
  }
  return stored;
} catch (const json::exception& error) {
  fail(error.what());
}

/// Takes the speaker from "NAME: words", or from a name alone.
Segment labelled(double start_s, double end_s, std::string_view label) {
  const std::size_t colon = std::min(label.find(": "), label.size());
  return {start_s,
          end_s,
          std::string(trim(label.substr(std::min(colon + 1, label.size())))),
          {},
          std::string(label.substr(0, colon))};
}

/// Removes a text in double quotes, within which they are doubled, and whatever is before it.
std::string take_quoted(std::string_view& line) {
  std::string text;
  line.remove_prefix(std::min(line.find('"'), line.size()));
  do {
    const std::size_t end = line.find('"', 1);
    if (end == std::string_view::npos) fail("a quote is missing");
    text += line.substr(1, end);
    line.remove_prefix(end + 1);
  } while (line.starts_with('"'));
  text.pop_back();
  return text;
}

double take_seconds(std::string_view& line, char separator) {
  const std::string_view number = line.substr(0, line.find(separator));
  line.remove_prefix(std::min(number.size() + 1, line.size()));
  return parse_number(trim(number), "a time");
}

Transcript from_srt(std::string_view text) {
  Transcript rows = pipeline::parse_transcript(text);
  for (Segment& row : rows) row = labelled(row.start_s, row.end_s, row.text);
  return rows;
}

/// The lines of CSV after its header, or Audacity's labels.
Transcript from_table(std::string_view text, char separator) {
  const auto take_cell = [](std::string_view& line) {
    const std::string cell = take_quoted(line);
    return cell.substr(cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? 1 : 0);
  };
  Transcript rows;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (line.empty()) continue;
    Segment& row = rows.emplace_back();
    row.start_s = take_seconds(line, separator);
    row.end_s = take_seconds(line, separator);
    if (separator == '\t') {
      row = labelled(row.start_s, row.end_s, line);
    } else {
      // A spreadsheet saves a plain name without its quotes.
      row.speaker = line.starts_with('"') ? take_cell(line) : std::string(line.substr(0, line.find(',')));
      const std::size_t comma = line.find(',');
      line = comma == std::string_view::npos ? "" : line.substr(comma + 1);
      row.text = line.starts_with('"') ? take_cell(line) : std::string(line);
    }
  }
  return rows;
}

Transcript from_textgrid(std::string_view text) {
  Transcript rows;
  Segment row;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (line.starts_with("name = ")) row.speaker = take_quoted(line);
    if (line.starts_with("xmin = ")) row.start_s = parse_number(line.substr(7), "a time");
    if (line.starts_with("xmax = ")) row.end_s = parse_number(line.substr(7), "a time");
    if (!line.starts_with("text = ") || row.speaker.ends_with(" - words")) continue;
    row.text = take_quoted(line);
    if (!row.text.empty()) rows.push_back(row);
  }
  if (row.speaker.empty()) fail("it has no tier");
  std::ranges::stable_sort(rows, {}, &Segment::start_s);
  return rows;
}

/// Rows that say no more than a name are turns.
StoredTimeline from_rows(Transcript rows, bool are_labels = false) {
  StoredTimeline stored;
  bool has_words = false;
  for (Segment& row : rows) {
    if (row.speaker.empty()) fail("a speaker is missing");
    has_words = has_words || (!row.text.empty() && row.text != row.speaker);
    stored.may_be_other_text = stored.may_be_other_text || (are_labels && row.text.empty());
    row.speaker = to_rttm_field(row.speaker);
    stored.turns.push_back({row.start_s, row.end_s, row.speaker});
  }
  if (has_words) stored.transcript = std::move(rows);
  return stored;
}

}  // namespace

bool is_default_name(std::string_view name) {
  constexpr std::string_view kStart = "speaker";
  if (name == pipeline::kUnknownSpeaker) return true;
  return name.starts_with(kStart) && name.size() > kStart.size() && name[kStart.size()] != '0' &&
         name.find_first_not_of("0123456789", kStart.size()) == std::string_view::npos;
}

std::optional<StoredTimeline> parse_stored_timeline(const std::string& bytes) {
  const std::string_view text = as_text(bytes, "a timeline");
  std::string_view rest = text;
  const std::string_view first = take_line(rest);
  if (first.starts_with('{')) return from_json(std::string(text));
  if (first.starts_with("WEBVTT")) return from_rows(pipeline::parse_transcript(text));
  if (first == "1") return from_rows(from_srt(text), true);
  if (first.starts_with("start,end,speaker")) return from_rows(from_table(rest, ','));
  if (first.starts_with("File type")) return from_rows(from_textgrid(rest));
  if (first.find_first_of("0123456789") == 0) return from_rows(from_table(text, '\t'), true);
  return {};
}

std::optional<StoredTimeline> read_stored_timeline(const std::filesystem::path& path) {
  if (std::error_code no; !std::filesystem::is_regular_file(path, no)) return {};
  try {
    if (auto stored = parse_stored_timeline(read_file(path))) return stored;
    const auto recordings = read_rttm(path);
    if (recordings.size() > 1) return {};
    return StoredTimeline{recordings.empty() ? Timeline() : recordings.begin()->second};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace earshot::apps
