#pragma once

#include <vector>

#include "core/arrays.hpp"
#include "earshot/core/audio.hpp"
#include "earshot/core/stft.hpp"

namespace earshot::diarize {

/// One frame's vectors: a column for each bin, and rows for the microphones' real parts, then their imaginary
/// parts. As the feature vectors z, a column has length 1, or 0 in digital silence.
using Features = Matrix;

StftShape stft_for(int sample_rate_hz);
double hop_s_for(int sample_rate_hz);

/// The bins that diarization looks at: a part of those where speech is strong and an array has some
/// direction.
std::vector<int> informative_bins(int sample_rate_hz);
Eigen::ArrayXf frequencies_hz(const std::vector<int>& bins, int sample_rate_hz);

/// One column of `Features` as a complex vector.
Eigen::VectorXcf vector_at(const Features& features, Eigen::Index bin);

/// Picks the microphones' vectors at some bins out of spectra.
class BinPicker {
 public:
  BinPicker(int channels, std::vector<int> microphone_channels, std::vector<int> bins);

  /// Valid until the next call.
  const Features& operator()(std::span<const std::complex<float>> spectrum);

 private:
  int channels_;
  std::vector<int> microphone_channels_;
  std::vector<int> bins_;
  Features observed_;
};

/// For each bin, a lower triangular matrix that makes the noise white. Noise and late reverberation are then
/// spread evenly over the unit sphere, as the dictionary's noise class assumes, at low frequencies too.
struct Whitening {
  Matrix real;       ///< Each bin's matrix, flattened by rows into a column.
  Matrix imaginary;  ///< Empty if it is zero.

  /// From each bin's covariance of the noise.
  static Whitening of(const std::vector<Eigen::MatrixXcf>& covariances);
};

/// Turns vectors into normalised spatial features (Ito et al., eq. 1), after whitening them.
class FeatureExtractor {
 public:
  explicit FeatureExtractor(Whitening whitening) : whitening_(std::move(whitening)) {}

  /// Valid until the next call.
  const Features& operator()(const Features& observed);
  /// Of each whitened vector of the last call.
  [[nodiscard]] const Eigen::RowVectorXf& power() const { return power_; }

 private:
  Whitening whitening_;
  Features features_;
  Eigen::RowVectorXf power_;
  Eigen::RowVectorXf scale_;
};

}  // namespace earshot::diarize
