#include <algorithm>
#include <utility>

#include "core/denormals.hpp"
#include "earshot/extract/conversation.hpp"
#include "extract/clip_stream.hpp"
#include "extract/equaliser.hpp"
#include "extract/model.hpp"

namespace earshot::extract {
namespace {

/// Of a turn, the longest overlap-free stretch is heard, within these limits.
constexpr double kMinHeardS = 1;
constexpr double kMaxHeardS = 7;
/// The recording's colour is known well enough from this many stretches, which wait for it.
constexpr std::size_t kColourWindows = 60;
/// A seat is split, or two are joined, only on this much speech from each side.
constexpr float kMinEvidenceS = 5;
constexpr float kOtherPersonSimilarity = 0.5F;
constexpr float kMovedPersonSimilarity = 0.8F;
/// Seats that take turns more often than this are two people who sound alike, short of this cosine.
constexpr int kMaxMoves = 2;
constexpr float kCertainCosine = 0.9F;

/// A row for each turn: its unit embedding times the seconds heard, or zeros.
Matrix embed_turns(AudioSource& recording, const Timeline& timeline, const Model& model,
                   const Progress& progress) {
  const Timeline alone = overlap_free(timeline);
  std::map<std::int64_t, std::pair<std::size_t, Eigen::Index>> windows;  // by start: the length and the turn
  for (Eigen::Index index = 0; index < std::ssize(timeline); ++index) {
    const Turn& turn = timeline[index];
    const auto within =
        std::ranges::subrange(std::ranges::lower_bound(alone, turn.start_s, {}, &Turn::start_s),
                              std::ranges::lower_bound(alone, turn.end_s, {}, &Turn::start_s));
    const auto length_s = [](const Turn& stretch) { return stretch.end_s - stretch.start_s; };
    const auto longest = std::ranges::max_element(within, {}, length_s);
    if (within.empty() || length_s(*longest) < kMinHeardS) continue;
    windows[std::llround(longest->start_s * kRateHz)] = {
        std::llround(std::min(length_s(*longest), kMaxHeardS) * kRateHz) - 1, index};
  }
  Matrix embeddings = Matrix::Zero(std::ssize(timeline), model.impl().embedding_size);
  Equaliser equaliser;
  std::size_t heard = 0;
  std::map<Eigen::Index, Matrix> waiting;
  const auto embed_waiting = [&] {
    for (const auto& [turn, powers] : std::exchange(waiting, {}))
      embeddings.row(turn) = model.impl().encoder(equaliser.features(powers)).normalized() *
                             (static_cast<double>(powers.rows()) * kStepS / kFramesPerStep);
  };
  std::vector<float> samples;
  std::int64_t position = 0;
  const auto collect = [&](std::span<const float> block) {
    for (; !windows.empty(); windows.erase(windows.begin())) {
      const auto [length, turn] = windows.begin()->second;
      const auto rest =
          block.subspan(std::clamp<std::int64_t>(windows.begin()->first - position, 0, std::ssize(block)));
      append_to(samples)(rest.first(std::min(rest.size(), length - samples.size())));
      if (samples.size() < length) break;
      waiting[turn] = band_powers(samples);
      if (++heard <= kColourWindows) equaliser.add(waiting[turn]);
      if (heard >= kColourWindows) embed_waiting();
      samples.clear();
    }
    position += std::ssize(block);
  };
  recording.rewind();
  drain_mono(recording, kRateHz, collect, progress, {});
  embed_waiting();
  return embeddings;
}

/// Turns that are taken for one person's.
struct Group {
  std::vector<Eigen::Index> turns;
  Eigen::RowVectorXf sum;
  float seconds = 0;

  void add(Eigen::Index turn, const Matrix& embeddings) {
    turns.push_back(turn);
    sum = sum.size() == 0 ? embeddings.row(turn).eval() : (sum + embeddings.row(turn)).eval();
    seconds += embeddings.row(turn).norm();
  }
};

std::optional<float> similarity_of(const Group& first, const Group& second) {
  if (std::min(first.seconds, second.seconds) < kMinEvidenceS) return {};
  return similarity_without_chance(first.sum.normalized().dot(second.sum.normalized()), first.seconds,
                                   second.seconds);
}

/// Two-means, from the turn that is least like the whole. A turn that was not heard goes with the one before
/// it.
std::array<Group, 2> halves_of(const Group& whole, const Matrix& embeddings) {
  const Eigen::RowVectorXf centre = whole.sum.normalized();
  const Eigen::Index outlier = std::ranges::min(whole.turns, {}, [&](Eigen::Index turn) {
    return embeddings.row(turn).dot(centre) - embeddings.row(turn).norm();
  });
  Eigen::RowVectorXf axis =
      embeddings.row(outlier).normalized() - (whole.sum - embeddings.row(outlier)).normalized();
  std::array<Group, 2> halves;
  for (int iteration = 0; iteration < 5; ++iteration) {
    halves = {};
    const auto heard = [&](Eigen::Index turn) { return !embeddings.row(turn).isZero(); };
    bool side = embeddings.row(*std::ranges::find_if(whole.turns, heard)).dot(axis) > 0;
    for (const Eigen::Index turn : whole.turns) {
      if (heard(turn)) side = embeddings.row(turn).dot(axis) > 0;
      halves.at(side ? 1 : 0).add(turn, embeddings);
    }
    if (halves[0].turns.empty() || halves[1].turns.empty()) break;
    axis = halves[1].sum.normalized() - halves[0].sum.normalized();
  }
  return halves;
}

/// How often the floor passes from one group to the other.
int changes_between(const Group& first, const Group& second, const Timeline& timeline) {
  std::map<double, bool> sides;
  for (const Group* group : {&first, &second}) {
    for (const Eigen::Index turn : group->turns) sides[timeline[turn].start_s] = group == &first;
  }
  int changes = 0;
  bool last = sides.begin()->second;
  for (const auto& entry : sides) changes += std::exchange(last, entry.second) != entry.second ? 1 : 0;
  return changes;
}

/// Joins the two groups that are most surely one person, if any are.
bool join_one_pair(std::vector<Group>& groups, const Matrix& embeddings, const Timeline& timeline) {
  std::optional<std::pair<std::size_t, std::size_t>> pair;
  float best = kMovedPersonSimilarity;
  for (std::size_t second = 0; second < groups.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const float similarity = similarity_of(groups[first], groups[second]).value_or(0);
      if (similarity < best) continue;
      const bool is_certain =
          groups[first].sum.normalized().dot(groups[second].sum.normalized()) >= kCertainCosine;
      if (!is_certain && changes_between(groups[first], groups[second], timeline) > kMaxMoves) continue;
      best = similarity;
      pair = {first, second};
    }
  }
  if (!pair) return false;
  for (const Eigen::Index turn : groups[pair->second].turns) groups[pair->first].add(turn, embeddings);
  groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(pair->second));
  return true;
}

}  // namespace

std::vector<int> identify_turns(AudioSource& recording, const Timeline& timeline, const Model& model,
                                const Progress& progress) {
  const FlushDenormals flush;
  const std::vector<std::string> seats = checked_speakers(timeline);
  const Matrix embeddings = embed_turns(recording, timeline, model, progress);
  std::vector<Group> groups(seats.size());
  for (Eigen::Index turn = 0; turn < std::ssize(timeline); ++turn)
    groups[std::ranges::find(seats, timeline[turn].speaker) - seats.begin()].add(turn, embeddings);
  for (std::size_t index = 0; index < groups.size(); ++index) {
    while (groups[index].seconds >= 2 * kMinEvidenceS && std::ssize(groups) < kMaxTracks) {
      auto [kept, other] = halves_of(groups[index], embeddings);
      if (similarity_of(kept, other).value_or(1) > kOtherPersonSimilarity) break;
      groups[index] = std::move(kept);
      groups.push_back(std::move(other));
    }
  }
  while (join_one_pair(groups, embeddings, timeline)) {
  }
  std::vector<int> people(timeline.size());
  for (std::size_t person = 0; person < groups.size(); ++person) {
    for (const Eigen::Index turn : groups[person].turns) people[turn] = static_cast<int>(person);
  }
  return people;
}

}  // namespace earshot::extract
