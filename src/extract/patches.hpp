#pragma once

#include "extract/features.hpp"

namespace earshot::extract {

inline constexpr int kPatchBands = 4;
inline constexpr int kPatches = kBands / kPatchBands;  ///< In a frame.
/// Ten for each band, then eight for the patch.
inline constexpr int kPatchFeatures = 10 * kPatchBands + 8;
/// Logits are divided by this on their way in.
inline constexpr float kLogitScale = 3;

/// What the networks hear of some steps of a mixture.
struct Analysis {
  Matrix features;       ///< `spectral_features`.
  ComplexArray spectra;  ///< The single bins of each frame.

  static Analysis of(std::span<const float> samples, int rate_multiple = 1);
  [[nodiscard]] Analysis part(Eigen::Index first_step, Eigen::Index steps) const;
};

/// The refiner's inputs, from the extractor's logits for a voice and for its rival. It refers to its
/// arguments.
class Patches {
 public:
  Patches(const Analysis& mixture, const Matrix& logits, const Matrix& rival_logits);

  /// A row for each patch of each of these frames. The first bands' worth is the mean of the two views of the
  /// voice, and the second is how far its own view lies from that.
  [[nodiscard]] Matrix rows(Eigen::Index first_frame, Eigen::Index frames) const;

 private:
  const ComplexArray& spectra_;
  Eigen::Map<const Matrix> features_;
  Eigen::Map<const Matrix> own_;
  Eigen::Map<const Matrix> rival_;
  ComplexArray draft_;  ///< The spectra of the sound that the mean of the two views gives.
  Matrix shares_;       ///< For each frame: its weight, and what each view claims of that.
};

}  // namespace earshot::extract
