#pragma once

#include "nn/weight_file.hpp"

namespace earshot::speaker {

/// What the cosines between one encoder's embeddings mean. All thresholds on them come from here.
struct Calibration {
  /// Log-odds that are linear in a similarity.
  struct Logistic {
    float threshold = 0;
    float slope = 1;
  };

  /// The seconds of speech at which an embedding's within-speaker variance equals its between-speaker
  /// variance.
  float chance_s = 1;
  Logistic verification;  ///< Between two recordings.
  Logistic clustering;  ///< Between two clusters of one recording, whose channel makes all voices more alike.

  /// The factor by which that variance attenuates the cosine between the mean embeddings of this much speech.
  [[nodiscard]] float shrinkage(float first_s, float second_s) const;
  /// The log-odds that two such means are of one person.
  [[nodiscard]] float verification_log_odds(float cosine, float first_s, float second_s) const;
  [[nodiscard]] float clustering_log_odds(float cosine, float first_s, float second_s) const;

  static Calibration read(const nn::WeightFile& file);
  void write(nn::WeightFile& file) const;
};

}  // namespace earshot::speaker
