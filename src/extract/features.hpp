#pragma once

#include <array>

#include "speaker/features/band_features.hpp"

// What the extractor sees: the band features of `speaker`, and these. Training and inference both call them.

namespace earshot::extract {

using speaker::band_powers;
using speaker::compressed;
using speaker::frame_count;
using speaker::kBands;
using speaker::kCompression;
using speaker::kFeatureReachSteps;
using speaker::kFineBands;
using speaker::kFramesPerStep;
using speaker::kFraming;
using speaker::kLevelReachFrames;
using speaker::kRateHz;
using speaker::kStepFeatures;
using speaker::kStepS;
using speaker::kStepSamples;
using speaker::kTypicalFeature;
using speaker::spectral_features;
using speaker::start_of_step_s;
using speaker::step_at;
using speaker::Steps;
using speaker::stft_at;
using speaker::sum_into_bands;
using speaker::without_offset;

/// The SpEx+ filter lengths and their common stride, in samples.
inline constexpr std::array<int, 3> kFilterLengths{40, 160, 320};
inline constexpr int kFilterStride = 20;

/// Gives each bin the gain of its band. Bins above 8 kHz follow the octave below.
void spread_over_bins(std::span<const std::complex<float>> bands, Eigen::ArrayXcf& bins);

/// The features of the part of the sound that a mask leaves, at the level of the whole.
Matrix masked_features(const Matrix& features, const Matrix& logits);

/// Values in the layout of the features, with a row for each frame.
inline Eigen::Map<const Matrix> by_frame(const Eigen::Ref<const Matrix>& steps) {
  return {steps.data(), steps.size() / kBands, kBands};
}

/// A row for each stride, of the samples from there on that the longest filter covers.
Matrix waveform_frames(std::span<const float> samples);

}  // namespace earshot::extract
