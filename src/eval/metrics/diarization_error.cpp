#include <algorithm>
#include <array>
#include <map>

#include "core/check.hpp"
#include "core/text/text.hpp"
#include "core/text/text_file.hpp"
#include "earshot/eval/metrics.hpp"
#include "eval/metrics/assignment.hpp"

namespace earshot::eval {
namespace {

enum Layer : std::uint8_t { kReference, kSystem, kRegion, kCollar, kLayers };

struct Edge {
  double time_s;
  Layer layer;
  Eigen::Index speaker;
  int change;
};

void add_edges(std::vector<Edge>& edges, Interval interval, Layer layer, Eigen::Index speaker = 0) {
  if (!std::isfinite(interval.end_s - interval.start_s) || interval.end_s < interval.start_s) {
    fail("an interval runs from ", interval.start_s, " to ", interval.end_s, " s; it must run forward");
  }
  edges.push_back({interval.start_s, layer, speaker, 1});
  edges.push_back({interval.end_s, layer, speaker, -1});
}

/// Returns the number of speakers.
Eigen::Index add_edges(std::vector<Edge>& edges, const Timeline& timeline, Layer layer) {
  std::map<std::string, Eigen::Index> numbers;
  for (const Turn& turn : timeline) {
    add_edges(edges, {turn.start_s, turn.end_s}, layer,
              numbers.emplace(turn.speaker, numbers.size()).first->second);
  }
  return in_range("the number of speakers", std::ssize(numbers), 0, 2000);
}

}  // namespace

std::map<std::string, std::vector<Interval>> read_uem(const std::filesystem::path& path) {
  std::map<std::string, std::vector<Interval>> regions;
  for (const TextLine& line : read_lines(path)) {
    const std::vector<std::string_view> fields = split(line.text);
    if (fields.size() != 4) fail(line.place, ": expected \"recording channel start end\"");
    const Interval region{parse_number(fields[2], line.place), parse_number(fields[3], line.place)};
    if (region.end_s < region.start_s) fail(line.place, ": the region ends before it starts");
    regions[std::string(fields[0])].push_back(region);
  }
  return regions;
}

double DiarizationError::percent() const {
  const double error_s = missed_s + false_alarm_s + confused_s;
  return error_s == 0 ? 0 : 100 * error_s / scored_s;
}

DiarizationError& DiarizationError::operator+=(const DiarizationError& other) {
  scored_s += other.scored_s;
  missed_s += other.missed_s;
  false_alarm_s += other.false_alarm_s;
  confused_s += other.confused_s;
  return *this;
}

DiarizationError diarization_error(const Timeline& reference, const Timeline& system,
                                   const DerOptions& options) {
  const double collar_s = in_range("the collar in seconds", options.collar_s, 0, 60);
  std::vector<Edge> edges;
  const Eigen::Index speakers =
      std::max(add_edges(edges, reference, kReference), add_edges(edges, system, kSystem));
  for (const Interval& region : options.regions.value_or(std::vector<Interval>()))
    add_edges(edges, region, kRegion);
  for (const Turn& turn : reference) {
    for (const double time_s : {turn.start_s, turn.end_s})
      add_edges(edges, {time_s - collar_s, time_s + collar_s}, kCollar);
  }
  std::ranges::stable_sort(edges, {}, &Edge::time_s);

  // As in md-eval, speakers are mapped on whole regions, before collars and overlap are left out.
  Eigen::MatrixXd shared_s = Eigen::MatrixXd::Zero(speakers, speakers);
  Eigen::MatrixXd shared_scored_s = shared_s;
  std::array<std::map<Eigen::Index, int>, kLayers> open;
  DiarizationError error;
  double now_s = 0;
  for (const Edge& edge : edges) {
    const double span_s = options.regions && open[kRegion].empty() ? 0 : edge.time_s - now_s;
    const auto speaking = static_cast<double>(open[kReference].size());
    const auto found = static_cast<double>(open[kSystem].size());
    const double scored_s = open[kCollar].empty() && (options.score_overlap || speaking < 2) ? span_s : 0;
    error += {.scored_s = scored_s * speaking,
              .missed_s = scored_s * std::max(speaking - found, 0.0),
              .false_alarm_s = scored_s * std::max(found - speaking, 0.0),
              .confused_s = scored_s * std::min(speaking, found)};
    for (const auto& truth : open[kReference]) {
      for (const auto& guess : open[kSystem]) {
        shared_s(truth.first, guess.first) += span_s;
        shared_scored_s(truth.first, guess.first) += scored_s;
      }
    }
    now_s = edge.time_s;
    if ((open[edge.layer][edge.speaker] += edge.change) == 0) open[edge.layer].erase(edge.speaker);
  }
  const std::vector<Eigen::Index> mapping = best_assignment(shared_s);
  for (Eigen::Index truth = 0; truth < speakers; ++truth)
    error.confused_s -= shared_scored_s(truth, mapping[truth]);
  if (error.confused_s < 1e-6) error.confused_s = 0;  // rounding
  return error;
}

}  // namespace earshot::eval
