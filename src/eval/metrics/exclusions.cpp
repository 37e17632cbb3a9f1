#include "eval/metrics/exclusions.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace earshot::eval {
namespace {

enum class Kind : std::uint8_t { kRecord, kWord, kTurn };

struct Event {
  double time_s;
  int change;
  double rank;  ///< Among the starts, or the ends, at one time.
  Kind kind;
};

std::vector<Event> events_of(const std::vector<Interval>& records, const Annotation& reference) {
  std::vector<Event> events;
  const auto add = [&](double start_s, double end_s, Kind kind) {
    if (end_s > start_s)
      events.insert(events.end(), {{start_s, 1, -end_s, kind}, {end_s, -1, start_s, kind}});
  };
  for (const Turn& turn : reference.turns) add(turn.start_s, turn.end_s, Kind::kTurn);
  for (const Interval& word : reference.words) add(word.start_s, word.end_s, Kind::kWord);
  for (const Interval& record : records) add(record.start_s, record.end_s, Kind::kRecord);
  std::ranges::stable_sort(
      events, {}, [](const Event& event) { return std::tuple(event.time_s, event.change, event.rank); });
  return events;
}

}  // namespace

std::vector<Interval> no_score_zones(const std::vector<Interval>& records, const Annotation& reference,
                                     double reach_s) {
  constexpr double kNever = std::numeric_limits<double>::max();
  std::vector<Interval> zones;
  int open_records = 0;
  int open_words = 0;
  double record_end_s = 0;
  double boundary_s = 0;  // of a word or a turn
  for (const Event& event : records.empty() ? std::vector<Event>() : events_of(records, reference)) {
    if (event.kind == Kind::kWord) open_words += event.change;
    if (event.kind != Kind::kRecord) boundary_s = event.time_s;
    const bool is_in_zone = !zones.empty() && zones.back().end_s == kNever;
    if (event.kind != Kind::kRecord) {
      if (is_in_zone && open_records == 0)
        zones.back().end_s = std::min(record_end_s + reach_s, event.time_s);
    } else if ((open_records += event.change) == 0) {
      record_end_s = event.time_s;
      if (open_words > 0) zones.back().end_s = event.time_s;
    } else if (!is_in_zone) {
      zones.push_back({open_words > 0 ? event.time_s : std::max(boundary_s, event.time_s - reach_s), kNever});
    } else if (open_records == 1 && event.change > 0 && event.time_s > record_end_s + 2 * reach_s) {
      zones.back().end_s = record_end_s + reach_s;
      zones.push_back({event.time_s - reach_s, kNever});
    }
  }
  return zones;
}

}  // namespace earshot::eval
