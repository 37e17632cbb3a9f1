#include "extract/features.hpp"

#include <algorithm>

namespace earshot::extract {

void spread_over_bins(std::span<const std::complex<float>> bands, Eigen::ArrayXcf& bins) {
  using speaker::kCoarseBands;
  using speaker::kCoarseWidth;
  constexpr int kBandedBins = kFineBands + kCoarseBands * kCoarseWidth;
  bins.head(kFineBands) = as_array(bands).head(kFineBands);
  for (int band = 0; band < kCoarseBands; ++band)
    std::fill_n(&bins[kFineBands + band * kCoarseWidth], kCoarseWidth, bands[kFineBands + band]);
  bins.tail(bins.size() - kBandedBins) = as_array(bands).tail(kBandedBins / 2 / kCoarseWidth).real().mean();
}

Matrix masked_features(const Matrix& features, const Matrix& logits) {
  constexpr float kSharpness = 2;
  constexpr float kShareOfPower = 0.4F;  // that one of two voices keeps
  Matrix masked(features.rows(), features.cols());
#pragma omp simd
  for (Eigen::Index i = 0; i < masked.size(); ++i) {
    const float gain = fast_logistic(std::max(kSharpness * logits(i), -30.F));
    masked(i) =
        (features(i) + kTypicalFeature) * compressed(gain * gain * (1 / kShareOfPower)) - kTypicalFeature;
  }
  return masked;
}

Matrix waveform_frames(std::span<const float> samples) {
  Matrix frames =
      Matrix::Zero((std::ssize(samples) + kFilterStride - 1) / kFilterStride, kFilterLengths.back());
  for (Eigen::Index row = 0; row < frames.rows(); ++row) {
    const std::span<const float> rest = samples.subspan(row * kFilterStride);
    std::copy_n(rest.begin(), std::min(std::ssize(rest), frames.cols()), frames.row(row).data());
  }
  return frames;
}

}  // namespace earshot::extract
