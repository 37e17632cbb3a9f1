#pragma once

#include "extract/features.hpp"

namespace earshot::extract {

inline constexpr int kPatchBands = 4;
inline constexpr int kPatches = kBands / kPatchBands;  ///< In a frame.
inline constexpr int kBandFeatures = 10;
/// A patch has the features of each of its bands, and then eight of its own.
inline constexpr int kPatchFeatures = kBandFeatures * kPatchBands + 8;
/// Logits are divided by this on their way in.
inline constexpr float kLogitScale = 3;

/// What the networks hear of a mixture.
struct Analysis {
  Matrix features;       ///< `spectral_features`.
  ComplexArray spectra;  ///< The single bins of each frame, which only the refiner needs.

  static Analysis of(std::span<const float> samples, int rate_multiple = 1, bool with_spectra = true);
};

/// The refiner's inputs, from the extractor's logits for a voice and for its interferer. It refers to its
/// arguments.
class Patches {
 public:
  /// The logits start at this step of the mixture. Frames are counted from there.
  Patches(const Analysis& mixture, const Matrix& logits, const Matrix& interferer_logits,
          Eigen::Index first_step = 0);

  /// A row for each patch of each of these frames. The first bands' worth is the mean of the two views of the
  /// voice, and the second is how far its own view lies from that.
  [[nodiscard]] Matrix rows(Eigen::Index first_frame, Eigen::Index frames) const;

 private:
  using BandFeatures = Eigen::Array<float, kBandFeatures, kBands, Eigen::RowMajor>;

  void describe_bands(Eigen::Index frame, BandFeatures& bands) const;

  Eigen::Map<const Matrix> own_;
  Eigen::Map<const Matrix> interferer_;
  Eigen::Map<const Matrix> features_;
  Eigen::Map<const ComplexArray> spectra_;
  ComplexArray draft_;  ///< The spectra of the sound that the mean of the two views gives.
  /// For the frames before each: their weight, and each view's share of that.
  Eigen::Array<double, 3, Eigen::Dynamic> shares_;
};

}  // namespace earshot::extract
