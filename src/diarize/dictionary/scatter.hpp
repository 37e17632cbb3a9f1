#pragma once

#include "diarize/dictionary/watson.hpp"
#include "diarize/features/bin_analyzer.hpp"
#include "diarize/features/covariances.hpp"

// The statistics that dictionaries are measured from.

namespace earshot::diarize {

/// From 0 to 1, how far each bin stands out of the noise, in a frame from a `NoiseWhitener`.
ByBin speech_weights(const Observation& frame);

/// The mean spatial covariance of the noise that a `NoiseTracker` finds in recordings. Each moment counts
/// alike, however loud it is.
class Background {
 public:
  /// `analyzer` must outlive it.
  explicit Background(const BinAnalyzer& analyzer);

  /// Reads a recording from its start.
  void add(AudioSource& recording, int threads, const Progress& progress);
  [[nodiscard]] Whitening whitening() const;

 private:
  const BinAnalyzer& analyzer_;
  Covariances sums_;
  ByBin frames_;
};

/// For each bin, the sum of z zᴴ over some frames, in which a vector counts by its `speech_weights`.
class Scatter {
 public:
  Scatter(Eigen::Index microphones, Eigen::Index bins);

  void add(const Observation& frame);
  Scatter& operator+=(const Scatter& other);

  /// The scatter less that of spatially white noise, as one vector. Its norm is at most the number of frames.
  /// Neighbouring bins are averaged: that keeps the direct sound, and drops the echoes, which change with the
  /// least move of a talker's head.
  [[nodiscard]] Eigen::VectorXf signature() const;

  /// The maximum likelihood estimate: Ito et al., section 2.3.
  [[nodiscard]] Watson fit() const;

 private:
  Covariances sums_;
  ByBin weights_;
};

}  // namespace earshot::diarize
