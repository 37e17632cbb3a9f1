#include <algorithm>
#include <utility>

#include "core/checked_speakers.hpp"
#include "core/parallel/denormals.hpp"
#include "earshot/extract/conversation.hpp"
#include "speaker/embedding/turn_embeddings.hpp"
#include "speaker/model.hpp"

namespace earshot::extract {
namespace {

/// A seat is split, or two are joined, only on this much speech from each side.
constexpr float kSplitEvidenceS = 5;
constexpr float kJoinEvidenceS = 2;
/// Place is evidence too, so the voices' log-odds of one person must be this far from even.
constexpr float kOtherPersonLogOdds = -2.5F;
constexpr float kMovedPersonLogOdds = 0.5F;
/// Seats that take turns more often than this are two people who sound alike, short of these log-odds.
constexpr int kMaxMoves = 2;
constexpr float kCertainLogOdds = 3;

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

std::optional<float> log_odds_of(const Group& first, const Group& second,
                                 const speaker::Calibration& calibration, float evidence_s) {
  if (std::min(first.seconds, second.seconds) < evidence_s) return {};
  return calibration.clustering_log_odds(first.sum.normalized().dot(second.sum.normalized()), first.seconds,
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

/// The most speaker changes between any seat of one group and any seat of the other.
int changes_between(const Group& first, const Group& second, const Timeline& timeline) {
  const auto starts_by_seat = [&](const Group& group, bool side) {
    std::map<std::string, std::map<double, bool>> starts;
    for (const Eigen::Index turn : group.turns) starts[timeline[turn].speaker][timeline[turn].start_s] = side;
    return starts;
  };
  const auto others = starts_by_seat(second, false);
  int most = 0;
  for (const auto& one : starts_by_seat(first, true)) {
    for (const auto& other : others) {
      std::map<double, bool> sides = one.second;
      sides.insert(other.second.begin(), other.second.end());
      int changes = 0;
      bool last = sides.begin()->second;
      for (const auto& entry : sides) changes += std::exchange(last, entry.second) != entry.second ? 1 : 0;
      most = std::max(most, changes);
    }
  }
  return most;
}

/// Joins the two groups that are most surely one person, if any are.
bool join_one_pair(std::vector<Group>& groups, const Matrix& embeddings, const Timeline& timeline,
                   const speaker::Calibration& calibration) {
  std::optional<std::pair<std::size_t, std::size_t>> pair;
  float best = kMovedPersonLogOdds;
  for (std::size_t second = 0; second < groups.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const float log_odds =
          log_odds_of(groups[first], groups[second], calibration, kJoinEvidenceS).value_or(0);
      if (log_odds < best) continue;
      if (log_odds < kCertainLogOdds && changes_between(groups[first], groups[second], timeline) > kMaxMoves)
        continue;
      best = log_odds;
      pair = {first, second};
    }
  }
  if (!pair) return false;
  for (const Eigen::Index turn : groups[pair->second].turns) groups[pair->first].add(turn, embeddings);
  groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(pair->second));
  return true;
}

}  // namespace

std::vector<int> identify_turns(AudioSource& recording, const Timeline& timeline, const VoiceOptions& options,
                                const Progress& progress) {
  const FlushDenormals flush;
  const std::vector<std::string> seats = checked_speakers(timeline);
  const speaker::Model::Impl& voices = options.model.speaker_model().impl();
  const Matrix embeddings = embed_turns(recording, timeline, voices.encoder(), options.threads, progress);
  std::vector<Group> groups(seats.size());
  for (Eigen::Index turn = 0; turn < std::ssize(timeline); ++turn)
    groups[std::ranges::find(seats, timeline[turn].speaker) - seats.begin()].add(turn, embeddings);
  for (std::size_t index = 0; index < groups.size(); ++index) {
    while (groups[index].seconds >= 2 * kSplitEvidenceS && std::ssize(groups) < kMaxTracks) {
      auto [kept, other] = halves_of(groups[index], embeddings);
      if (log_odds_of(kept, other, voices.calibration, kSplitEvidenceS).value_or(0) > kOtherPersonLogOdds)
        break;
      groups[index] = std::move(kept);
      groups.push_back(std::move(other));
    }
  }
  while (join_one_pair(groups, embeddings, timeline, voices.calibration)) {
  }
  std::vector<int> people(timeline.size());
  for (std::size_t person = 0; person < groups.size(); ++person) {
    for (const Eigen::Index turn : groups[person].turns) people[turn] = static_cast<int>(person);
  }
  return people;
}

}  // namespace earshot::extract
