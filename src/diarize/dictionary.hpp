#pragma once

#include "diarize/directions.hpp"
#include "diarize/features.hpp"

namespace earshot::diarize {

/// One frame's q: a row for each bin and a column for each class, as ratios to the uniform density.
using Likelihoods = Eigen::MatrixXf;

/// The logarithm of the complex Watson density's ratio to the uniform one is κ |aᴴz|² less this.
double watson_log_normaliser(int microphones, double concentration);

/// The probabilistic spatial dictionary (Ito et al., eq. 2): a complex Watson distribution for each direction
/// and bin, and the uniform distribution for diffuse noise.
class Dictionary {
 public:
  /// From geometry: each centroid is a plane wave.
  Dictionary(FeatureExtractor& features, const Directions& directions);

  void evaluate(const Features& features, Likelihoods& likelihoods) const;

 private:
  /// For each group of bins, direction and microphone: the real parts, then the imaginary parts.
  Eigen::ArrayXXf centroids_;
  float concentration_;
  float log_normaliser_;
};

}  // namespace earshot::diarize
