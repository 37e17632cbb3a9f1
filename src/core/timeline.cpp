#include "earshot/core/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/check.hpp"
#include "core/rttm.hpp"
#include "core/text/text.hpp"
#include "core/text/text_file.hpp"

namespace earshot {
namespace {

double to_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

/// The record types of the RT-09 evaluation plan that say nothing about who spoke when.
bool is_other_record(const std::string& type) {
  static const std::set<std::string> types{"spkr-info", "segment",    "noscore", "no_rt_metadata", "lexeme",
                                           "non-lex",   "non-speech", "filler",  "edit",           "ip",
                                           "su",        "cb",         "a/p"};
  return types.contains(type);
}

}  // namespace

std::vector<std::string> speakers_of(const Timeline& timeline) {
  std::set<std::string_view> seen;
  std::vector<std::string> speakers;
  for (const Turn& turn : timeline) {
    if (seen.insert(turn.speaker).second) speakers.push_back(turn.speaker);
  }
  return speakers;
}

Timeline overlap_free(const Timeline& timeline) {
  std::vector<std::tuple<double, int, const std::string*>> edges;
  for (const Turn& turn : timeline)
    edges.insert(edges.end(), {{turn.start_s, 1, &turn.speaker}, {turn.end_s, -1, &turn.speaker}});
  std::ranges::sort(edges);
  std::map<std::string, int> open;
  Timeline alone;
  double now_s = 0;
  for (const auto& [time_s, change, speaker] : edges) {
    if (open.size() == 1 && time_s > now_s) {
      const bool goes_on =
          !alone.empty() && alone.back().end_s == now_s && alone.back().speaker == open.begin()->first;
      (goes_on ? alone.back() : alone.emplace_back(Turn{now_s, 0, open.begin()->first})).end_s = time_s;
    }
    now_s = time_s;
    open[*speaker] += change;
    if (open[*speaker] == 0) open.erase(*speaker);
  }
  return alone;
}

void rename_speakers(Timeline& timeline, const std::map<std::string, std::string>& names) {
  for (Turn& turn : timeline) {
    if (const auto found = names.find(turn.speaker); found != names.end()) turn.speaker = found->second;
  }
}

std::string to_rttm_field(std::string_view name) {
  std::string field(name.empty() ? "<NA>" : name);
  std::ranges::replace_if(field, [](unsigned char letter) { return letter <= ' '; }, '_');
  return field;
}

std::string to_rttm(const Timeline& timeline, std::string_view recording) {
  std::string text;
  for (const Turn& turn : timeline) {
    const double start = to_milliseconds(turn.start_s);
    text += "SPEAKER " + to_rttm_field(recording) + " 1 " + fixed(start, 3) + " " +
            fixed(to_milliseconds(turn.end_s) - start, 3) + " <NA> <NA> " + to_rttm_field(turn.speaker) +
            " <NA> <NA>\n";
  }
  return text;
}

Turn RttmRecord::turn() const {
  // Records other than turns may have no duration, and mark a time that is only a guess with a star.
  const auto seconds = [&](std::string_view text) {
    if (type == "speaker") return parse_number(text, place);
    return lower_case(std::string(text)) == "<na>" ? 0 : parse_number(text.substr(0, text.find('*')), place);
  };
  const double start = seconds(field(3));
  const double duration = seconds(field(4));
  if (start < 0 || duration < 0) fail(place, ": a start or a duration is negative");
  return {start, start + duration, std::string(field(7))};
}

void for_each_rttm_record(const std::filesystem::path& path,
                          const std::function<void(const RttmRecord&)>& visit) {
  for (const TextLine& line : read_lines(path)) {
    const std::vector<std::string_view> fields = split(line.text);
    const std::string type = lower_case(std::string(fields[0]));
    if (!is_other_record(type) && (type != "speaker" || fields.size() < 8 || fields.size() > 10)) {
      fail(line.place,
           ": expected \"SPEAKER file 1 start duration <NA> <NA> name <NA> <NA>\", with no space in a name");
    }
    visit({type, fields, line.place});
  }
}

std::map<std::string, Timeline> read_rttm(const std::filesystem::path& path) {
  std::map<std::string, Timeline> recordings;
  for_each_rttm_record(path, [&](const RttmRecord& record) {
    if (record.type == "speaker") recordings[record.recording()].push_back(record.turn());
  });
  return recordings;
}

}  // namespace earshot
