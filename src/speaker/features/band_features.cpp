#include "speaker/features/band_features.hpp"

#include <algorithm>

namespace earshot::speaker {
Eigen::Index frame_count(std::size_t samples, int rate_multiple) {
  const StftShape shape = stft_at(rate_multiple);
  const Eigen::Index step = Eigen::Index{shape.hop} * kFramesPerStep;
  return (static_cast<Eigen::Index>(samples) + shape.delay() + step - 1) / step * kFramesPerStep;
}

void sum_into_bands(const Eigen::ArrayXf& bins, std::span<float> bands) {
  as_array(bands).head(kFineBands) = bins.head(kFineBands);
  for (int band = 0; band < kCoarseBands; ++band) {
    bands[kFineBands + band] = bins.segment<kCoarseWidth>(kFineBands + band * kCoarseWidth).sum();
  }
}

std::vector<float> without_offset(std::span<const float> samples) {
  constexpr double kOffsetShare = 1e-3;  // of the power
  std::vector<float> centred(samples.begin(), samples.end());
  double sum = 0;
  double energy = 0;
#pragma omp simd reduction(+ : sum, energy)
  for (std::size_t i = 0; i < centred.size(); ++i) {
    const double sample = samples[i];
    sum += sample;
    energy += sample * sample;
  }
  const auto count = static_cast<double>(samples.size());
  if (sum * sum > kOffsetShare * count * energy) as_array(centred) -= static_cast<float>(sum / count);
  return centred;
}

Matrix band_powers(std::span<const float> samples, int rate_multiple, ComplexArray* fine) {
  Matrix powers = Matrix::Zero(frame_count(samples.size(), rate_multiple), kBands);
  if (fine != nullptr) fine->setZero(powers.rows(), kFineBands);
  Eigen::ArrayXf bins(kFraming.bins());
  Eigen::Index frame = 0;
  const auto on_frame = [&](Spectrum spectrum) {
    for (int bin = 0; bin < kFraming.bins(); ++bin) bins[bin] = std::norm(spectrum[bin]);
    if (fine != nullptr) fine->row(frame) = as_array(spectrum).head(kFineBands);
    sum_into_bands(bins, as_span(powers).subspan(kBands * frame++, kBands));
  };
  StftAnalyzer analyzer(stft_at(rate_multiple), 1);
  analyzer.push(without_offset(samples), on_frame);
  analyzer.finish(on_frame);
  return powers;
}

Matrix spectral_features(const Matrix& powers) {
  const Eigen::VectorXf frame_power = powers.rowwise().mean();
  Matrix features(powers.rows() / kFramesPerStep, kStepFeatures);
  Eigen::Map<Matrix> frames(features.data(), powers.rows(), kBands);
  for (Eigen::Index frame = 0; frame < powers.rows(); ++frame) {
    const Eigen::Index first = std::max<Eigen::Index>(frame - kLevelReachFrames, 0);
    const Eigen::Index end = std::min(frame + kLevelReachFrames + 1, powers.rows());
    const float level = frame_power.segment(first, end - first).mean() + 1e-20F;
    const float* from = &powers(frame, 0);
    float* to = &frames(frame, 0);
    for (int band = 0; band < kBands; ++band)
      to[band] = compressed(from[band] * (1 / level) + 1e-8F) - kTypicalFeature;
  }
  return features;
}

}  // namespace earshot::speaker
