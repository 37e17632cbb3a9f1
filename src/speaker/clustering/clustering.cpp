#include "speaker/clustering/clustering.hpp"

#include <limits>

namespace earshot::speaker {
namespace {

using Eigen::Index;
using Labels = std::vector<Index>;

/// The search starts from a cluster for each so many seconds, and from at most so many.
constexpr float kSeedS = 2;
constexpr Index kMaxSeeds = 96;
constexpr int kSeedIterations = 3;

// Two clusters are merged on the sum of these log-odds and those of the encoder's calibration. They were
// chosen on conversations of unseen speakers.

/// The log-odds for a merge if the segmentation model always takes two clusters for one local speaker, and if
/// it never does.
constexpr float kSameLocalSpeaker = 1;
constexpr float kOtherLocalSpeaker = -1.5F;
/// That evidence counts half if the product of the clusters' seconds in shared windows is this.
constexpr float kLocalEvidence = 10;
/// A little speech is a laugh or an aside more often than a person. The first is over the smaller one's
/// seconds plus 1, and the second times the logarithm of how many times smaller it is than a typical cluster.
constexpr float kBriefCluster = 4;
constexpr float kMinorCluster = 2.2F;
/// However long the others talk, this much speech is enough for a speaker, or in a long recording this share.
constexpr float kEnoughS = 20;
constexpr float kEnoughShare = 0.03F;
/// Less speech than this is never a speaker, unless the bounds ask for one.
constexpr float kMinSpeakerS = 1.5F;

Labels nearest(const Matrix& embeddings, const Matrix& centroids) {
  const Matrix cosines = embeddings * centroids.transpose();
  Labels labels(embeddings.rows());
  for (Index window = 0; window < cosines.rows(); ++window) cosines.row(window).maxCoeff(&labels[window]);
  return labels;
}

/// The seeds of k-means. Half are spread over time, which gives each main speaker some. The others come from
/// farthest-point sampling, which finds the rare speakers.
Matrix seeds_of(const Observations& observed, Index count) {
  const Matrix& embeddings = observed.embeddings;
  const Index spread = (count + 1) / 2;
  Eigen::ArrayXf weights(embeddings.rows());
  std::ranges::transform(observed.windows, weights.begin(),
                         [](const Window& window) { return std::min(window.seconds, 0.75F); });
  Eigen::ArrayXf distances = Eigen::ArrayXf::Constant(embeddings.rows(), 2);
  Matrix seeds(count, embeddings.cols());
  for (Index seed = 0; seed < count; ++seed) {
    Index window = (2 * seed + 1) * embeddings.rows() / (2 * spread);
    if (seed >= spread) (distances * weights).maxCoeff(&window);
    seeds.row(seed) = embeddings.row(window);
    distances = distances.min(1 - (embeddings * seeds.row(seed).transpose()).array());
  }
  return seeds;
}

/// The windows, sorted into clusters of which none is empty.
struct Clusters {
  Clusters(const Observations& observed, Labels assigned) : labels(std::move(assigned)) {
    std::vector<Index> numbers(kMaxSeeds, -1);
    Index count = 0;
    for (Index& label : labels) label = numbers[label] < 0 ? numbers[label] = count++ : numbers[label];
    centroids.setZero(count, observed.embeddings.cols());
    seconds.setZero(count);
    for (Index window = 0; window < std::ssize(labels); ++window) {
      centroids.row(labels[window]) += observed.windows[window].seconds * observed.embeddings.row(window);
      seconds[labels[window]] += observed.windows[window].seconds;
    }
    for (auto centroid : centroids.rowwise()) centroid.normalize();
  }

  [[nodiscard]] Index size() const { return seconds.size(); }

  Labels labels;
  Matrix centroids;
  Eigen::VectorXf seconds;
};

/// Clusters that are too small to hold two people, by k-means: at least `least`, if there are windows enough.
Clusters first_clusters(const Observations& observed, Index least) {
  float speech_s = 0;
  for (const Window& window : observed.windows) speech_s += window.seconds;
  const Index seeds = std::min(
      {std::max(static_cast<Index>(speech_s / kSeedS), 2 * least), kMaxSeeds, std::ssize(observed.windows)});
  Clusters clusters(observed, nearest(observed.embeddings, seeds_of(observed, seeds)));
  for (int iteration = 0; iteration < kSeedIterations; ++iteration) {
    Clusters moved(observed, nearest(observed.embeddings, clusters.centroids));
    if (moved.size() < least) break;
    clusters = std::move(moved);
  }
  return clusters;
}

/// What the segmentation model says of each two clusters that it heard within one window.
Matrix local_log_odds(const Observations& observed, const Clusters& clusters) {
  Matrix same = Matrix::Zero(clusters.size(), clusters.size());
  Matrix all = same;
  for (const Observations::Group& group : observed.groups) {
    const auto labels = std::span(clusters.labels).subspan(group.first_window);
    for (Index first = 0; first < group.seconds.rows(); ++first) {
      for (Index second = 0; second < group.seconds.rows(); ++second) {
        same(labels[first], labels[second]) += group.seconds.row(first).dot(group.seconds.row(second));
        all(labels[first], labels[second]) +=
            group.seconds.row(first).sum() * group.seconds.row(second).sum();
      }
    }
  }
  return (kSameLocalSpeaker * same + kOtherLocalSpeaker * (all - same)).array() /
         (all.array() + kLocalEvidence);
}

/// For each two clusters, the log-odds that they are one person.
Matrix merge_log_odds(const Observations& observed, const Clusters& clusters,
                      const Calibration& calibration) {
  const Matrix cosines = clusters.centroids * clusters.centroids.transpose();
  const Eigen::VectorXf& seconds = clusters.seconds;
  const float enough_s = std::max(kEnoughS, kEnoughShare * seconds.sum());
  const float typical_s = std::min(seconds.mean(), enough_s);
  Matrix log_odds = local_log_odds(observed, clusters);
  log_odds += Matrix::NullaryExpr(clusters.size(), clusters.size(), [&](Index first, Index second) {
    const float smaller_s = std::min(seconds[first], seconds[second]);
    return calibration.clustering_log_odds(cosines(first, second), seconds[first], seconds[second]) +
           kBriefCluster / (1 + smaller_s) +
           kMinorCluster * std::log(typical_s / std::min(smaller_s, enough_s));
  });
  log_odds.diagonal().setConstant(std::numeric_limits<float>::lowest());
  return log_odds;
}

}  // namespace

Matrix cluster(const Observations& observed, const Calibration& calibration, SpeakerBounds bounds) {
  if (observed.windows.empty()) return {0, observed.embeddings.cols()};
  Clusters clusters = first_clusters(observed, bounds.least);
  while (clusters.size() > bounds.least) {
    const Matrix log_odds = merge_log_odds(observed, clusters, calibration);
    Index first = 0;
    Index second = 0;
    if (log_odds.maxCoeff(&first, &second) < 0) {
      const bool is_too_small = clusters.seconds.minCoeff() < kMinSpeakerS;
      if (!is_too_small && clusters.size() <= bounds.most) break;
      if (is_too_small) {
        clusters.seconds.minCoeff(&first);
        log_odds.row(first).maxCoeff(&second);
      }
    }
    std::ranges::replace(clusters.labels, first, second);
    clusters = Clusters(observed, std::move(clusters.labels));
  }
  return clusters.centroids;
}

}  // namespace earshot::speaker
