#pragma once

#include <optional>

#include "diarize/scatter.hpp"

namespace earshot::diarize {

/// Finds the speakers' places with no geometry, by clustering the scatter of short segments, in bounded
/// memory.
///
/// The scatter of an overlap is a sum of its talkers' own, so a cluster that others add up to is no new
/// speaker.
class PlaceFinder {
 public:
  /// Half a second in all.
  static constexpr int kFramesInHalf = 8;

  /// Takes the halves of a segment. What they share is sound from one place, and the rest is chance.
  void add(Scatter first_half, const Scatter& second_half);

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
  /// Of the clusters' sums. Chance is taken out of the diagonal.
  Eigen::MatrixXf products_;
};

}  // namespace earshot::diarize
