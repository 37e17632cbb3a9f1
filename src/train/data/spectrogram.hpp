#pragma once

#include "enhance/denoiser_features.hpp"
#include "train/data/data.hpp"

// The denoiser's examples are mixed as spectrograms. Any transform is taken for 32 ms, so its size both
// undoes a recording's sample rate and sets its speed, and nothing is resampled.

namespace earshot::train {

/// A column for each frame.
using Spectrogram = Eigen::ArrayXXcf;

inline constexpr double kBinHz = 1000 / enhance::kFrameMs;
inline constexpr double kHopS = enhance::kNeuralHopMs / 1000;
inline constexpr int kFullRateHz = 48000;

/// The bins at a sample rate.
constexpr Eigen::Index bins_at(int rate_hz) { return static_cast<Eigen::Index>(rate_hz / kBinHz / 2) + 1; }

/// The hop that plays a recording about `speed` times as fast, and whose transform is quick.
int hop_for(int rate_hz, double speed);

/// A frame for each `hop` of samples, with a bin for each of `gains` and scaled by it.
Spectrogram spectrogram_of(const Samples& samples, int hop, const Eigen::ArrayXf& gains);

/// The mean power of the frames within 25 dB of the loudest.
float active_power(const Spectrogram& spectrogram);

/// Gains up to 8 kHz, carried on to `bins` at a random slope.
Eigen::ArrayXf with_treble(const Eigen::ArrayXf& gains, Eigen::Index bins, Random& random);

}  // namespace earshot::train
