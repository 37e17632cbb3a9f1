#include "eval/metrics/exclusions.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace earshot::eval {
namespace {

constexpr double kNever = std::numeric_limits<double>::max() / 2;
constexpr double kNonLexicalReachS = 0.5;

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

/// md-eval's no-score zones: each of `records`, widened by up to `reach_s`, but not into a word or past the
/// end of a turn. A zone that no word or turn follows has no end.
std::vector<Interval> no_score_zones(const std::vector<Interval>& records, const Annotation& reference,
                                     double reach_s) {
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
    } else if (open_records += event.change; open_records == 0) {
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

/// In order, and with no overlap.
std::vector<Interval> joined(std::vector<Interval> intervals) {
  std::ranges::sort(intervals, {}, &Interval::start_s);
  std::vector<Interval> result;
  for (const Interval& next : intervals) {
    if (!result.empty() && next.start_s < result.back().end_s) {
      result.back().end_s = std::max(result.back().end_s, next.end_s);
    } else if (next.end_s > next.start_s) {
      result.push_back(next);
    }
  }
  return result;
}

/// Both are in order. With `spares_ties`, as in md-eval, a zone that starts just where the rest of a region
/// does, and outlasts it, takes nothing from it.
std::vector<Interval> without(const std::vector<Interval>& regions, const std::vector<Interval>& zones,
                              bool spares_ties = false) {
  std::vector<Interval> result;
  for (Interval rest : regions) {
    auto zone = std::ranges::upper_bound(zones, rest.start_s, {}, &Interval::end_s);
    for (; zone != zones.end() && zone->start_s < rest.end_s; ++zone) {
      if (spares_ties && zone->start_s == rest.start_s && zone->end_s >= rest.end_s) break;
      if (zone->start_s > rest.start_s) result.push_back({rest.start_s, zone->start_s});
      rest.start_s = zone->end_s;
    }
    if (rest.end_s > rest.start_s) result.push_back(rest);
  }
  return result;
}

std::vector<Interval> overlaps(const Timeline& turns) {
  std::vector<Interval> speech;
  std::vector<Interval> alone;
  for (const Turn& turn : turns) speech.push_back({turn.start_s, turn.end_s});
  for (const Turn& turn : overlap_free(turns)) alone.push_back({turn.start_s, turn.end_s});
  return without(joined(speech), alone);
}

}  // namespace

std::vector<Interval> mapped_regions(const Annotation& reference,
                                     const std::optional<std::vector<Interval>>& regions) {
  return without(joined(regions.value_or(std::vector<Interval>{{-kNever, kNever}})),
                 no_score_zones(reference.no_score, reference, 0));
}

std::vector<Interval> scored_regions(const Annotation& reference, const std::vector<Interval>& mapped,
                                     const DerOptions& options) {
  std::vector<Interval> left_out = no_score_zones(reference.non_lexical, reference, 0);
  for (const Turn& turn : reference.turns) {
    for (const double time_s : {turn.start_s, turn.end_s})
      left_out.push_back({time_s - options.collar_s, time_s + options.collar_s});
  }
  const std::vector<Interval> scored =
      without(without(mapped, joined(left_out)),
              no_score_zones(reference.non_lexical, reference, kNonLexicalReachS), true);
  return options.score_overlap ? scored : without(scored, overlaps(reference.turns), true);
}

}  // namespace earshot::eval
