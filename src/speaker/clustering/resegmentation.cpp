#include "speaker/clustering/resegmentation.hpp"

#include <limits>

namespace earshot::speaker {
namespace {

using Eigen::Index;
using Scores = Eigen::RowVectorXf;
/// A bit for each speaker.
using Speakers = std::uint32_t;

/// A shorter window's cosines count for less.
constexpr float kSureWindowFrames = 1.5F / kFrameS;
/// Against a frame's own cosines: those of its local speaker, and the logarithm of the seconds to where a
/// speaker talks alone.
constexpr float kLocalWeight = 0.5F;
constexpr float kDistanceWeight = 0.1F;
/// A local speaker with this little lone speech counts half.
constexpr float kLocalEvidenceS = 0.2F;

constexpr double kMaxPauseS = 0.6;
constexpr double kMinTurnS = 0.2;

/// Those of `items`, which are in order, whose frames hold `frame`.
template <class Item>
Steps covering(const std::vector<Item>& items, Index frame) {
  return {std::ranges::upper_bound(items, frame, {}, [](const Item& item) { return item.frames.end; }) -
              items.begin(),
          std::ranges::upper_bound(items, frame, {}, [](const Item& item) { return item.frames.first; }) -
              items.begin()};
}

/// How like each speaker a frame is.
class Scorer {
 public:
  Scorer(const Observations& observed, const Matrix& centroids)
      : observed_(observed), cosines_(observed.embeddings * centroids.transpose()) {
    for (const Observations::Group& group : observed.groups) {
      Matrix sums = Matrix::Zero(LocalSpeakers::kCount, cosines_.cols());
      Eigen::Array3f seconds = Eigen::Array3f::Constant(kLocalEvidenceS);
      for (Index row = 0; row < group.seconds.rows(); ++row) {
        sums += group.seconds.row(row).transpose() * cosines_.row(group.first_window + row);
        seconds += group.seconds.row(row).transpose().array();
      }
      local_cosines_.emplace_back(sums.array().colwise() / seconds);
    }
  }

  [[nodiscard]] bool is_embedded(Index frame) const { return covering(observed_.windows, frame).count() > 0; }
  Scores operator()(Index frame) const { return of_windows(frame) + kLocalWeight * of_local_speakers(frame); }

 private:
  /// Each window counts most in its middle.
  [[nodiscard]] Scores of_windows(Index frame) const {
    Scores sum = Scores::Zero(cosines_.cols());
    float weights = 1e-9F;
    for (auto [index, end] = covering(observed_.windows, frame); index < end; ++index) {
      const Frames frames = observed_.windows[index].frames;
      const auto weight = static_cast<float>(std::min(frame - frames.first + 1, frames.end - frame));
      sum += weight * std::min(static_cast<float>(frames.count()) / kSureWindowFrames, 1.F) *
             cosines_.row(index);
      weights += weight;
    }
    return sum / weights;
  }

  /// This carries what is known of a local speaker into their short turns and their overlaps.
  [[nodiscard]] Scores of_local_speakers(Index frame) const {
    Scores sum = Scores::Zero(cosines_.cols());
    float weights = 1e-9F;
    for (auto [index, end] = covering(observed_.segmentation.local, frame); index < end; ++index) {
      const LocalSpeakers& local = observed_.segmentation.local[index];
      const float weight = local.weight(frame);
      sum += weight * (local.activity.row(frame - local.frames.first).asDiagonal() * local_cosines_[index])
                          .colwise()
                          .maxCoeff();
      weights += weight;
    }
    return sum / weights;
  }

  const Observations& observed_;
  Matrix cosines_;
  std::vector<Matrix> local_cosines_;  ///< For each group: the mean of each local speaker.
};

Speakers best_of(Scores scores, Index count) {
  Speakers chosen = 0;
  for (count = std::min(count, scores.size()); count > 0; --count) {
    Index speaker = 0;
    scores.maxCoeff(&speaker);
    scores[speaker] = std::numeric_limits<float>::lowest();
    chosen |= Speakers{1} << speaker;
  }
  return chosen;
}

std::vector<std::vector<Frames>> runs_by_speaker(const std::vector<Speakers>& talking, Index speakers) {
  std::vector<std::vector<Frames>> runs(speakers);
  for (Index speaker = 0; speaker < speakers; ++speaker)
    runs[speaker] =
        runs_of(std::ssize(talking), [&](Index frame) { return (talking[frame] >> speaker & 1U) != 0; });
  return runs;
}

float log_distance(const std::vector<Frames>& runs, Index frame, Index far) {
  const auto after = std::ranges::lower_bound(runs, frame, {}, &Frames::first);
  const Index distance = std::min(after == runs.end() ? far : after->first - frame,
                                  after == runs.begin() ? far : frame + 1 - (after - 1)->end);
  return static_cast<float>(std::log1p(static_cast<double>(distance) * kFrameS));
}

Timeline to_turns(const std::vector<std::vector<Frames>>& runs, const Segmentation& segmentation) {
  Timeline turns;
  for (std::size_t speaker = 0; speaker < runs.size(); ++speaker) {
    const std::size_t first_turn = turns.size();
    for (const Frames& run : runs[speaker]) {
      const auto [start_s, end_s] = interval_of(run, segmentation);
      if (turns.size() == first_turn || start_s - turns.back().end_s > kMaxPauseS)
        turns.push_back({start_s, 0, std::to_string(speaker)});
      turns.back().end_s = end_s;
    }
  }
  std::erase_if(turns, [](const Turn& turn) { return turn.end_s - turn.start_s < kMinTurnS; });
  std::ranges::stable_sort(turns, {}, &Turn::start_s);
  std::map<std::string, std::string> names;
  for (const std::string& number : speakers_of(turns))
    names.emplace(number, "speaker" + std::to_string(names.size() + 1));
  rename_speakers(turns, names);
  return turns;
}

}  // namespace

Timeline resegment(const Observations& observed, const Matrix& centroids) {
  const std::vector<std::uint8_t>& speaker_counts = observed.segmentation.speaker_counts;
  const Index frames = std::ssize(speaker_counts);
  const Scorer scorer(observed, centroids);
  std::vector<Speakers> talking(frames);
  for (Index frame = 0; frame < frames; ++frame) {
    if (scorer.is_embedded(frame)) talking[frame] = best_of(scorer(frame), 1);
  }
  // Overlaps and scraps of speech have no embedding, so who talks alone nearby counts too.
  const std::vector<std::vector<Frames>> alone = runs_by_speaker(talking, centroids.rows());
  for (Index frame = 0; frame < frames; ++frame) {
    if (speaker_counts[frame] == 0 || talking[frame] != 0) continue;
    Scores scores = scorer(frame);
    for (Index speaker = 0; speaker < scores.size(); ++speaker)
      scores[speaker] -= kDistanceWeight * log_distance(alone[speaker], frame, frames);
    talking[frame] = best_of(std::move(scores), speaker_counts[frame]);
  }
  return to_turns(runs_by_speaker(talking, centroids.rows()), observed.segmentation);
}

}  // namespace earshot::speaker
