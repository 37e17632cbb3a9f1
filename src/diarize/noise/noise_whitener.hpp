#pragma once

#include "diarize/noise/noise_tracker.hpp"

namespace earshot::diarize {

/// Of the noise along an eigenvector, this many times the power of its white part is left alone.
struct Tolerance {
  float ratio;

  /// For a dictionary of all directions, where even slightly directional noise would match one of them.
  static constexpr Tolerance of_directions() { return {0}; }
  /// For a dictionary of a few places. Its noise class absorbs directional noise, and whitening would cost
  /// faint speech.
  static constexpr Tolerance of_places() { return {4}; }
  /// For measuring a talker, whose vectors must stay as they are.
  static constexpr Tolerance any() { return {1e6F}; }
};

/// Makes the tracked noise spatially white, as the CMM's noise class takes it to be.
///
/// Along each of the covariance's strongest eigenvectors, the noise is turned down to the power that the bin
/// has along the weakest. So the louder the speech in a bin, the less it is changed, and the dictionary still
/// fits it. Power beyond the noise's reach is left alone, so a talker in front of a fan is heard.
class NoiseWhitener {
 public:
  NoiseWhitener(Eigen::Index microphones, Eigen::Index bins, Tolerance tolerance);

  /// Moves towards the tracker's covariance, by one step of orthogonal iteration.
  void follow(const NoiseTracker& tracker);
  /// Takes over the bins at which `other` knows of a noise that is both louder and more from one direction.
  void take_louder(const NoiseWhitener& other);

  /// The frame's powers become those against the noise, which has 1 in each microphone.
  void apply(Observation& frame, Isa isa = best_isa()) const;

 private:
  Tolerance tolerance_;
  Matrix eigenvalues_;   ///< A row for each of the strongest.
  Matrix eigenvectors_;  ///< `Features` for each, one below the other.
  ByBin white_power_;    ///< The mean along the other eigenvectors.
  ByBin reach_;          ///< The noise seldom has more than this many times its mean power.
  ByBin level_;
};

}  // namespace earshot::diarize
