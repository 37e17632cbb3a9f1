#include <algorithm>
#include <array>
#include <map>

#include "core/check.hpp"
#include "eval/metrics/assignment.hpp"
#include "eval/metrics/exclusions.hpp"

namespace earshot::eval {
namespace {

enum Layer : std::uint8_t { kReference, kSystem, kMapped, kScored, kLayers };

struct Edge {
  double time_s;
  Layer layer;
  Eigen::Index speaker;
  int change;
};

void check(Interval interval) {
  if (!std::isfinite(interval.end_s - interval.start_s) || interval.end_s < interval.start_s) {
    fail("an interval runs from ", interval.start_s, " to ", interval.end_s, " s; it must run forward");
  }
}

void add_edges(std::vector<Edge>& edges, Interval interval, Layer layer, Eigen::Index speaker = 0) {
  check(interval);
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
  return annotated_error({.turns = reference}, system, options);
}

DiarizationError annotated_error(const Annotation& reference, const Timeline& system,
                                 const DerOptions& options) {
  in_range("the collar in seconds", options.collar_s, 0, 60);
  std::vector<Edge> edges;
  const Eigen::Index speakers =
      std::max(add_edges(edges, reference.turns, kReference), add_edges(edges, system, kSystem));
  for (const Interval& region : options.regions.value_or(std::vector<Interval>())) check(region);
  const std::vector<Interval> mapped = mapped_regions(reference, options.regions);
  for (const Interval& region : mapped) add_edges(edges, region, kMapped);
  for (const Interval& region : scored_regions(reference, mapped, options)) add_edges(edges, region, kScored);
  std::ranges::stable_sort(edges, {}, &Edge::time_s);

  // As in md-eval, speakers are mapped on whole regions, before collars, NON-LEX and overlap are left out.
  Eigen::MatrixXd shared_s = Eigen::MatrixXd::Zero(speakers, speakers);
  Eigen::MatrixXd shared_scored_s = shared_s;
  std::array<std::map<Eigen::Index, int>, kLayers> open;
  DiarizationError error;
  double now_s = 0;
  for (const Edge& edge : edges) {
    const double span_s = open[kMapped].empty() ? 0 : edge.time_s - now_s;
    const auto speaking = static_cast<double>(open[kReference].size());
    const auto found = static_cast<double>(open[kSystem].size());
    const double scored_s = open[kScored].empty() ? 0 : span_s;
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
    open[edge.layer][edge.speaker] += edge.change;
    if (open[edge.layer][edge.speaker] == 0) open[edge.layer].erase(edge.speaker);
  }
  const std::vector<Eigen::Index> mapping = best_assignment(shared_s);
  for (Eigen::Index truth = 0; truth < speakers; ++truth)
    error.confused_s -= shared_scored_s(truth, mapping[truth]);
  if (error.confused_s < 1e-6) error.confused_s = 0;  // rounding
  return error;
}

}  // namespace earshot::eval
