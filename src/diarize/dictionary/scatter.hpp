#pragma once

#include "diarize/dictionary/watson.hpp"
#include "diarize/features/bin_analyzer.hpp"

// The statistics that dictionaries are measured from.

namespace earshot::diarize {

/// The noise in recordings, from the quieter frames at each frequency.
class Background {
 public:
  /// Reads a recording from its start.
  void add(AudioSource& recording, const BinAnalyzer& analyzer, int threads, const Progress& progress);
  /// It leaves the noise a power of 1 in each microphone.
  [[nodiscard]] Whitening whitening() const;

 private:
  std::vector<Eigen::MatrixXcf> sums_;
  float frames_ = 0;
};

/// For each bin, the sum of z zᴴ over some frames, in which a vector counts by how far it stands out of the
/// noise.
class Scatter {
 public:
  Scatter(Eigen::Index microphones, Eigen::Index bins);

  void add(const Observation& frame);
  Scatter& operator+=(const Scatter& other);

  /// What it holds beyond uniform noise, with a squared norm of up to the frames' number squared.
  /// Neighbouring bins are averaged: that keeps the direct sound, and drops the echoes, which change with the
  /// least move of a talker's head.
  [[nodiscard]] Eigen::VectorXf signature() const;

  /// The maximum likelihood estimate: Ito et al., section 2.3.
  [[nodiscard]] Watson fit() const;

 private:
  Eigen::Index microphones_;
  /// A row for each entry of the matrix, less that of uniform noise: real parts on and below the diagonal,
  /// and imaginary parts above it. Those off the diagonal stand for two, so they are scaled by √2.
  Matrix entries_;
  Eigen::RowVectorXf weights_;
};

}  // namespace earshot::diarize
