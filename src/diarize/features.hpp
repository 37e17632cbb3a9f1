#pragma once

#include <vector>

#include "core/arrays.hpp"
#include "earshot/core/audio.hpp"
#include "earshot/core/stft.hpp"
#include "earshot/diarize/array.hpp"

namespace earshot::diarize {

/// One frame's feature vectors z: a column for each bin, and rows for the microphones' real parts, then their
/// imaginary parts. A column has length 1, or 0 in digital silence.
using Features = Matrix;

StftShape stft_for(int sample_rate_hz);

/// The bins that diarization looks at: a part of those where speech is strong and an array has some
/// direction.
std::vector<int> informative_bins(int sample_rate_hz);

/// Turns spectra into normalised spatial features (Ito et al., eq. 1).
///
/// It first whitens each vector by the coherence of a diffuse field. Diffuse noise and late reverberation are
/// then spread evenly over the unit sphere, as the dictionary's noise class assumes, at low frequencies too.
class FeatureExtractor {
 public:
  /// Throws if the format's channels are not the array's.
  FeatureExtractor(AudioFormat format, const MicrophoneArray& array, std::vector<int> bins);

  /// Valid until the next call.
  const Features& operator()(std::span<const std::complex<float>> spectrum);
  /// The features of a plane wave from a unit vector's direction.
  const Features& plane_wave(const Position& direction);

 private:
  const Features& whiten_and_normalise();

  MicrophoneArray array_;
  std::vector<int> bins_;
  Eigen::ArrayXf wave_numbers_;  ///< In radians a metre.
  Matrix whitening_;             ///< Each bin's matrix, flattened into a column.
  Features observed_;
  Features features_;
  Eigen::RowVectorXf scale_;
};

}  // namespace earshot::diarize
