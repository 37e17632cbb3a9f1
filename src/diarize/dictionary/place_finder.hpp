#pragma once

#include <optional>

#include "diarize/dictionary/scatter.hpp"

namespace earshot::diarize {

/// Finds the speakers' places with no geometry, by clustering the scatter of short segments, in bounded
/// memory.
///
/// The scatter of an overlap is a sum of its talkers' own, so a cluster that others add up to is no new
/// speaker.
class PlaceFinder {
 public:
  /// Sound from one place.
  struct Segment {
    static constexpr int kFrames = 16;  ///< Half a second.

    Scatter sum;
    Eigen::VectorXf signature;
    float shared;  ///< The product of its halves' signatures. The rest of their size is chance.

    /// From `kFrames` frames; none if they hold no such sound.
    static std::optional<Segment> of(std::span<const Observation> frames);
  };

  void add(const Segment& segment);

  /// The clear places, the busiest first. With a count, up to that many, clear or not.
  std::vector<Watson> places(std::optional<int> count);

 private:
  struct Cluster {
    Scatter sum;
    Eigen::VectorXf signature;
    float segments;
  };

  [[nodiscard]] Eigen::MatrixXf cosines() const;
  [[nodiscard]] Eigen::Index size() const { return std::ssize(clusters_); }
  void remove(Eigen::Index cluster);
  /// Merges the two most alike clusters, if they reach this cosine.
  bool merge_nearest(float least);

  std::vector<Cluster> clusters_;
  /// The Gram matrix of the clusters' summed signatures. Its diagonal leaves out each segment's product with
  /// itself, which estimation noise would inflate.
  Eigen::MatrixXf products_;
};

}  // namespace earshot::diarize
