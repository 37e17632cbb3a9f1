#include "diarize/dictionary/place_finder.hpp"

#include <algorithm>

#include "earshot/diarize/dictionary.hpp"

namespace earshot::diarize {
namespace {

constexpr Eigen::Index kMaxClusters = 3L * kMaxSpeakers;
/// A segment's strength is the root of the inner product of its two halves' signatures, for each frame. One
/// below this is noise.
constexpr float kFaintStrength = 0.02F;
/// The least strength of a speaker, against the typical one's. Voices from the next room and echoes stay
/// below it.
constexpr float kMinRelativeStrength = 0.4F;
constexpr float kSamePlace = 0.8F;
constexpr float kSamePlaceWhenFull = 0.65F;
/// A cluster is a new speaker only if the known speakers' scatter matrices explain less than this share of
/// its own.
constexpr float kMaxExplained = 0.35F;
constexpr float kMinSegments = 2;

/// The share of a cluster that the `known` ones explain, by non-negative least squares.
float explained_share(const Eigen::MatrixXf& cosines, const std::vector<Eigen::Index>& known,
                      Eigen::Index cluster) {
  constexpr int kSweeps = 10;
  const Eigen::MatrixXf among = cosines(known, known);
  const Eigen::VectorXf toward = cosines(known, cluster);
  Eigen::VectorXf weights = Eigen::VectorXf::Zero(toward.size());
  for (Eigen::Index step = 0; step < kSweeps * weights.size(); ++step) {
    const Eigen::Index index = step % weights.size();
    weights[index] = std::max(weights[index] + toward[index] - among.col(index).dot(weights), 0.F);
  }
  return weights.dot(toward);
}

}  // namespace

std::optional<PlaceFinder::Segment> PlaceFinder::Segment::of(std::span<const Observation> frames) {
  constexpr std::size_t kFramesInHalf = kFrames / 2;
  const Scatter empty(frames[0].features.rows() / 2, frames[0].features.cols());
  std::array halves{empty, empty};
  for (std::size_t frame = 0; frame < frames.size(); ++frame)
    halves.at(frame / kFramesInHalf).add(frames[frame]);
  const std::array signatures{halves[0].signature(), halves[1].signature()};
  const float shared = signatures[0].dot(signatures[1]);
  if (shared < std::pow(kFaintStrength * kFramesInHalf, 2.F)) return {};
  return Segment{std::move(halves[0] += halves[1]), signatures[0] + signatures[1], shared};
}

void PlaceFinder::add(const Segment& segment) {
  const Eigen::Index last = size();
  products_.conservativeResize(last + 1, last + 1);
  for (Eigen::Index other = 0; other < last; ++other)
    products_(last, other) = products_(other, last) = segment.signature.dot(clusters_[other].signature);
  products_(last, last) = 4 * segment.shared;
  clusters_.push_back({segment.sum, segment.signature, 1});
  if (size() <= kMaxClusters || merge_nearest(kSamePlaceWhenFull)) return;
  Eigen::Index weakest = 0;
  products_.diagonal().head(last).minCoeff(&weakest);
  remove(weakest);
}

Eigen::MatrixXf PlaceFinder::cosines() const {
  const Eigen::VectorXf scale = products_.diagonal().cwiseMax(1e-12F).cwiseSqrt().cwiseInverse();
  return scale.asDiagonal() * products_ * scale.asDiagonal();
}

void PlaceFinder::remove(Eigen::Index cluster) {
  std::swap(clusters_[cluster], clusters_.back());
  clusters_.pop_back();
  products_.row(cluster).swap(products_.row(size()));
  products_.col(cluster).swap(products_.col(size()));
  products_.conservativeResize(size(), size());
}

bool PlaceFinder::merge_nearest(float least) {
  Eigen::Index first = 0;
  Eigen::Index second = 0;
  if (size() < 2 ||
      (cosines() - 3 * Eigen::MatrixXf::Identity(size(), size())).maxCoeff(&first, &second) < least)
    return false;
  clusters_[first].sum += clusters_[second].sum;
  clusters_[first].signature += clusters_[second].signature;
  clusters_[first].segments += clusters_[second].segments;
  products_.row(first) += products_.row(second);
  products_.col(first) += products_.col(second);
  remove(second);
  return true;
}

std::vector<Watson> PlaceFinder::places(std::optional<int> count) {
  while (merge_nearest(kSamePlace)) {
  }
  const Eigen::MatrixXf alike = cosines();
  const Eigen::ArrayXf segments =
      Eigen::ArrayXf::NullaryExpr(size(), [&](Eigen::Index index) { return clusters_[index].segments; });
  const Eigen::ArrayXf sizes = products_.diagonal().array().max(0.F).sqrt();
  const float typical_strength = sizes.sum() / (segments.sum() + 1e-9F);
  std::vector<Eigen::Index> chosen;
  std::vector<Watson> found;
  while (std::ssize(found) < std::min<Eigen::Index>(count.value_or(kMaxSpeakers), size())) {
    // If a speaker count is given, the unclear clusters make it up. They rank last.
    const Eigen::ArrayXf merits = Eigen::ArrayXf::NullaryExpr(size(), [&](Eigen::Index cluster) {
      const float explained = explained_share(alike, chosen, cluster);
      const bool is_clear = explained < kMaxExplained && segments[cluster] >= kMinSegments &&
                            sizes[cluster] >= kMinRelativeStrength * typical_strength * segments[cluster];
      return sizes[cluster] * (0.99F - explained) * (is_clear ? 1 : count ? 1e-6F : 0.F);
    });
    Eigen::Index best = 0;
    if (merits.maxCoeff(&best) <= 0) break;
    chosen.push_back(best);
    found.push_back(clusters_[best].sum.fit());
  }
  return found;
}

}  // namespace earshot::diarize
