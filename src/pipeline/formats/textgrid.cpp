#include <algorithm>

#include "core/text/text.hpp"
#include "pipeline/formats/writers.hpp"

// Praat's long text format, from "TextGrid file formats" in its manual.

namespace earshot::pipeline {
namespace {

struct Interval {
  std::int64_t start_ms = 0;
  std::int64_t end_ms = 0;
  std::string text;
};

struct Tier {
  std::string name;
  std::vector<Interval> intervals;

  void add(double start_s, double end_s, std::string_view text) {
    intervals.push_back({to_milliseconds(start_s), to_milliseconds(end_s), on_one_line(trim(text))});
  }

  /// A tier's intervals follow each other without gaps or overlaps, and Praat drops one of no length.
  void tile() {
    std::ranges::stable_sort(intervals, {}, &Interval::start_ms);
    std::vector<Interval> tiled;
    std::int64_t now_ms = 0;
    for (std::size_t index = 0; index < intervals.size(); ++index) {
      Interval& interval = intervals[index];
      if (index + 1 < intervals.size()) {
        Interval& next = intervals[index + 1];
        next.end_ms = std::max(next.end_ms, interval.end_ms);
        interval.end_ms = std::min(interval.end_ms, next.start_ms);
      }
      if (interval.start_ms > now_ms) tiled.push_back({now_ms, interval.start_ms});
      interval.start_ms = std::max(interval.start_ms, now_ms);
      now_ms = interval.end_ms = std::max(interval.end_ms, interval.start_ms + 1);
      tiled.push_back(std::move(interval));
    }
    intervals = std::move(tiled);
  }

  [[nodiscard]] std::int64_t end_ms() const { return intervals.empty() ? 0 : intervals.back().end_ms; }
};

/// One for each speaker, and after it one for their words if those have times. Praat needs at least one.
std::vector<Tier> tiers_of(const Transcript& rows) {
  std::vector<Tier> tiers;
  std::map<std::string, std::size_t> tier_of;
  for (const Segment& row : rows) {
    const auto [entry, is_new] = tier_of.emplace(row.speaker, tiers.size());
    if (is_new)
      tiers.insert(tiers.end(), {{on_one_line(row.speaker)}, {on_one_line(row.speaker) + " - words"}});
    tiers[entry->second].add(row.start_s, row.end_s, row.text.empty() ? row.speaker : row.text);
    for (const Word& word : row.words) tiers[entry->second + 1].add(word.start_s, word.end_s, word.text);
  }
  std::erase_if(tiers, [](const Tier& tier) { return tier.intervals.empty(); });
  if (tiers.empty()) tiers.push_back({"speech"});
  return tiers;
}

std::string domain(std::size_t indent, std::int64_t start_ms, std::int64_t end_ms) {
  const std::string margin(indent, ' ');
  return margin + "xmin = " + as_seconds(start_ms) + '\n' + margin + "xmax = " + as_seconds(end_ms) + '\n';
}

}  // namespace

std::string to_textgrid(const Transcript& rows, double seconds) {
  std::vector<Tier> tiers = tiers_of(rows);
  std::int64_t end_ms = std::max<std::int64_t>(to_milliseconds(seconds), 1);
  for (Tier& tier : tiers) {
    tier.tile();
    end_ms = std::max(end_ms, tier.end_ms());
  }
  std::string grid = "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n" + domain(0, 0, end_ms) +
                     "tiers? <exists>\nsize = " + std::to_string(tiers.size()) + "\nitem []:\n";
  std::size_t items = 0;
  for (Tier& tier : tiers) {
    if (tier.end_ms() < end_ms) tier.intervals.push_back({tier.end_ms(), end_ms});
    grid += "    item [" + std::to_string(++items) +
            "]:\n        class = \"IntervalTier\"\n        name = " + in_quotes(tier.name) + '\n' +
            domain(8, 0, end_ms) + "        intervals: size = " + std::to_string(tier.intervals.size()) +
            '\n';
    std::size_t number = 0;
    for (const Interval& interval : tier.intervals) {
      grid += "        intervals [" + std::to_string(++number) + "]:\n" +
              domain(12, interval.start_ms, interval.end_ms) +
              "            text = " + in_quotes(interval.text) + '\n';
    }
  }
  return grid;
}

}  // namespace earshot::pipeline
