#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/arrays.hpp"
#include "core/simd/fast_math.hpp"
#include "earshot/core/stft.hpp"

// What the networks see. Training and inference both call these.

namespace earshot::speaker {

inline constexpr int kRateHz = 16000;

/// 64 ms frames, which resolve the harmonics of two low voices, every 16 ms.
inline constexpr StftShape kFraming{.size = 1024, .hop = 256};
/// Single bins up to 3 kHz, then groups of five.
inline constexpr int kBands = 256;
inline constexpr int kFineBands = 192;
inline constexpr int kCoarseBands = kBands - kFineBands;
inline constexpr int kCoarseWidth = 5;
/// A network takes two frames a step, which halves its work.
inline constexpr int kFramesPerStep = 2;
inline constexpr int kStepFeatures = kFramesPerStep * kBands;
inline constexpr float kCompression = 0.15F;
[[gnu::always_inline]] inline float compressed(float power) {
  return fast_exp(kCompression * fast_log(power));
}
/// Features are compressed powers less this, which centres them.
inline constexpr float kTypicalFeature = 0.5F;
/// Features are relative to the mean power of this many frames each way: 1.5 s.
inline constexpr int kLevelReachFrames = 94;

/// The steps each way that a step of the features, and the samples that its masks give, depend on.
inline constexpr int kFeatureReachSteps =
    (kLevelReachFrames + 2 * kFraming.size / kFraming.hop) / kFramesPerStep;

/// `kFraming` for audio at `rate_multiple` times `kRateHz`: the same frames and bins, with more bins on top.
constexpr StftShape stft_at(int rate_multiple) {
  return {kFraming.size * rate_multiple, kFraming.hop * rate_multiple};
}

inline constexpr int kStepSamples = kFramesPerStep * kFraming.hop;
inline constexpr double kStepS = static_cast<double>(kStepSamples) / kRateHz;

/// Consecutive steps.
struct Steps {
  Eigen::Index first = 0;
  Eigen::Index end = 0;

  [[nodiscard]] Eigen::Index count() const { return end - first; }
  [[nodiscard]] bool has(Eigen::Index step) const { return step >= first && step < end; }
  /// With `reach` more on each side, but within the first `all`.
  [[nodiscard]] Steps widened(Eigen::Index reach, Eigen::Index all) const {
    return {std::max<Eigen::Index>(first - reach, 0), std::min(end + reach, all)};
  }
};

/// When a step starts. Its frames are centred in it, so the first starts before the audio does.
constexpr double start_of_step_s(std::int64_t step) {
  return (static_cast<double>(step * kStepSamples) - (kFraming.size - kFraming.hop) / 2.0) / kRateHz;
}
/// The step whose start is nearest to a time.
inline std::int64_t step_at(double time_s) { return std::llround((time_s - start_of_step_s(0)) / kStepS); }

/// The number of frames that the STFT gives for this many samples, rounded up to whole steps.
Eigen::Index frame_count(std::size_t samples, int rate_multiple = 1);

/// Sums the first `kFraming.bins()` values into `kBands`.
void sum_into_bands(const Eigen::ArrayXf& bins, std::span<float> bands);

/// Less their mean, if that is an offset large enough to matter.
std::vector<float> without_offset(std::span<const float> samples);

/// A row of `kBands` powers for each frame, `without_offset`. `fine` gets the spectra of the single bins.
Matrix band_powers(std::span<const float> samples, int rate_multiple = 1, ComplexArray* fine = nullptr);

/// Compresses band powers, whatever their level, to a row of `kStepFeatures` for each step.
Matrix spectral_features(const Matrix& powers);

}  // namespace earshot::speaker
