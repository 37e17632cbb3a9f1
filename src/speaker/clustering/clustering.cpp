#include "speaker/clustering/clustering.hpp"

#include <algorithm>

#include "speaker/features/band_features.hpp"

namespace earshot::speaker {
namespace {

/// The search starts from more clusters than there can be speakers, made from a sample of the cells.
constexpr Eigen::Index kFirstClusters = 2 * kMaxSpeakersFound;
constexpr std::size_t kMaxSample = 600;
/// Two clusters are one person if their true centres are this alike. Echo and noise make all voices more
/// alike, so it rises with the mean similarity of the clusters, up to a limit.
constexpr float kMergeSimilarity = 0.54F;
constexpr float kMergeRise = 0.35F;
constexpr float kMaxMergeSimilarity = 0.7F;

/// A cluster with less speech is a cough or a stray word more often than a person.
constexpr float kMinSpeakerS = 2;
/// In similarity over one cell. A change is likelier after a pause or an overlap.
constexpr float kChangeCost = 0.55F;
constexpr float kChangeCostAfterBreak = 0.15F;
constexpr float kNarrowShare = 0.65F;

float seconds_of(const Cell& cell) { return static_cast<float>(cell.steps * kStepS); }

struct Clusters {
  Eigen::MatrixXf sums;  ///< A column of embeddings, weighted by their seconds, for each cluster.
  Eigen::VectorXf seconds;

  [[nodiscard]] Eigen::Index size() const { return sums.cols(); }

  void remove(Eigen::Index cluster) {
    sums.col(cluster) = sums.rightCols<1>();
    seconds[cluster] = seconds[size() - 1];
    seconds.conservativeResize(size() - 1);
    sums.conservativeResize(Eigen::NoChange, size() - 1);
  }

  void merge(Eigen::Index first, Eigen::Index second) {
    sums.col(first) += sums.col(second);
    seconds[first] += seconds[second];
    remove(second);
  }
};

/// Agglomerative clustering with average linkage.
Clusters first_clusters(const std::vector<Cell>& cells) {
  const auto count = static_cast<Eigen::Index>(
      std::clamp(cells.size() / 3, std::min<std::size_t>(cells.size(), kFirstClusters), kMaxSample));
  Clusters clusters{Eigen::MatrixXf(cells.front().wide.size(), count), Eigen::VectorXf::Ones(count)};
  for (Eigen::Index i = 0; i < count; ++i) {
    const auto stretch = std::ranges::subrange(cells.begin() + i * std::ssize(cells) / count,
                                               cells.begin() + (i + 1) * std::ssize(cells) / count);
    clusters.sums.col(i) = std::ranges::max_element(stretch, {}, &Cell::wide_steps)->wide;
  }
  constexpr float kNever = -2;
  Eigen::MatrixXf linkage = clusters.sums.transpose() * clusters.sums;
  linkage.diagonal().setConstant(kNever);
  while (clusters.size() > kFirstClusters) {
    const Eigen::Index last = clusters.size() - 1;
    Eigen::Index first = 0;
    Eigen::Index second = 0;
    linkage.topLeftCorner(last + 1, last + 1).colwise().maxCoeff().maxCoeff(&first);
    linkage.col(first).head(last + 1).maxCoeff(&second);
    const float share = clusters.seconds[second] / (clusters.seconds[first] + clusters.seconds[second]);
    linkage.col(first) += share * (linkage.col(second) - linkage.col(first));
    linkage.row(first) = linkage.col(first).transpose().eval();
    linkage.col(second) = linkage.col(last);
    linkage.row(second) = linkage.row(last);
    linkage.diagonal().setConstant(kNever);
    clusters.merge(first, second);
  }
  return clusters;
}

/// The Viterbi path through the clusters.
std::vector<int> assign(const std::vector<Cell>& cells, const Clusters& clusters) {
  const Eigen::MatrixXf centres = clusters.sums.colwise().normalized().transpose();
  Eigen::Array<std::int8_t, Eigen::Dynamic, Eigen::Dynamic> came_from(clusters.size(), std::ssize(cells));
  Eigen::VectorXf scores = Eigen::VectorXf::Zero(clusters.size());
  Eigen::Index best = 0;
  std::int64_t previous_end = -1;
  for (Eigen::Index index = 0; index < std::ssize(cells); ++index) {
    const Cell& cell = cells[index];
    const float changed = -(cell.first_step == previous_end ? kChangeCost : kChangeCostAfterBreak);
    for (Eigen::Index cluster = 0; cluster < clusters.size(); ++cluster) {
      came_from(cluster, index) = static_cast<std::int8_t>(scores[cluster] < changed ? best : cluster);
    }
    const Eigen::VectorXf heard = (kNarrowShare * cell.narrow + (1 - kNarrowShare) * cell.wide) *
                                  (static_cast<float>(cell.steps) / kCellSteps);
    scores = scores.cwiseMax(changed) + centres * heard;
    scores.array() -= scores.maxCoeff(&best);
    previous_end = cell.first_step + cell.steps;
  }
  std::vector<int> labels(cells.size());
  for (Eigen::Index index = std::ssize(cells) - 1; index >= 0; --index) {
    labels[index] = static_cast<int>(best);
    best = static_cast<unsigned char>(came_from(best, index));
  }
  return labels;
}

/// Moves the clusters to the cells that they win. One that wins none keeps its direction.
void refit(const std::vector<Cell>& cells, Clusters& clusters) {
  const std::vector<int> labels = assign(cells, clusters);
  clusters.sums = 1e-6F * clusters.sums.colwise().normalized().eval();
  clusters.seconds.setConstant(1e-6F);
  for (std::size_t index = 0; index < cells.size(); ++index) {
    clusters.sums.col(labels[index]) += seconds_of(cells[index]) * cells[index].wide;
    clusters.seconds[labels[index]] += seconds_of(cells[index]);
  }
}

/// Drops the smallest cluster or merges the most alike two, if that is called for or `forced`.
bool reduce(Clusters& clusters, bool forced) {
  Eigen::Index first = 0;
  Eigen::Index second = 0;
  if (clusters.seconds.minCoeff(&first) < std::min(kMinSpeakerS, 0.2F * clusters.seconds.sum())) {
    clusters.remove(first);
    return true;
  }
  const Eigen::MatrixXf centres = clusters.sums.colwise().normalized();
  Eigen::MatrixXf similarity = Eigen::MatrixXf::NullaryExpr(
      clusters.size(), clusters.size(), [&](Eigen::Index row, Eigen::Index column) {
        return similarity_without_chance(centres.col(row).dot(centres.col(column)), clusters.seconds[row],
                                         clusters.seconds[column]);
      });
  similarity.diagonal().setZero();
  const float mean = clusters.seconds.dot(similarity * clusters.seconds) /
                     (std::pow(clusters.seconds.sum(), 2.F) - clusters.seconds.squaredNorm());
  similarity.diagonal().setConstant(-1e9F);
  const float best = similarity.maxCoeff(&first, &second);
  if (best < std::clamp(kMergeSimilarity + kMergeRise * mean, kMergeSimilarity, kMaxMergeSimilarity) &&
      !forced)
    return false;
  clusters.merge(first, second);
  return true;
}

}  // namespace

float similarity_without_chance(float cosine, float first_s, float second_s) {
  constexpr float kChanceS = 1.5F;  // of speech, at which an embedding is half voice and half chance
  return cosine * std::sqrt((1 + kChanceS / first_s) * (1 + kChanceS / second_s));
}

std::vector<int> cluster_cells(const std::vector<Cell>& cells, std::optional<int> speakers) {
  if (cells.empty()) return {};
  Clusters clusters = first_clusters(cells);
  do {
    refit(cells, clusters);
  } while (clusters.size() > speakers.value_or(1) &&
           reduce(clusters, clusters.size() > speakers.value_or(kMaxSpeakersFound)));
  refit(cells, clusters);
  return assign(cells, clusters);
}

}  // namespace earshot::speaker
