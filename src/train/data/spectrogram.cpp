#include "train/data/spectrogram.hpp"

#include "earshot/core/stft.hpp"

namespace earshot::train {

int hop_for(int rate_hz, double speed) { return enhance::neural_shape(rate_hz * speed).hop; }

Spectrogram spectrogram_of(const Samples& samples, int hop, const Eigen::ArrayXf& gains) {
  Spectrogram frames = Spectrogram::Zero(gains.size(), std::ssize(samples) / hop);
  const Eigen::Index bins = std::min<Eigen::Index>(gains.size(), hop + 1);
  const Eigen::ArrayXcf factors = gains.head(bins).cast<std::complex<float>>();
  Eigen::Index frame = 0;
  StftAnalyzer({.size = 2 * hop, .hop = hop}, 1).push(samples, [&](Spectrum spectrum) {
    frames.col(frame++).head(bins) = as_array(spectrum).head(bins) * factors;
  });
  return frames;
}

float active_power(const Spectrogram& spectrogram) {
  const Eigen::Map<const Eigen::ArrayXXf> parts(reinterpret_cast<const float*>(spectrogram.data()),
                                                2 * spectrogram.rows(), spectrogram.cols());
  const Eigen::ArrayXf power = parts.square().colwise().sum();
  const auto active = (power >= 3e-3F * power.maxCoeff()).cast<float>();
  return (power * active).sum() / active.sum() + 1e-12F;
}

Eigen::ArrayXf with_treble(const Eigen::ArrayXf& gains, Eigen::Index bins, Random& random) {
  const auto last = static_cast<float>(gains.size() - 1);
  const auto slope = static_cast<float>(random.between(-1.2, 1));
  Eigen::ArrayXf all =
      gains[gains.size() - 1] *
      (Eigen::ArrayXf::LinSpaced(bins, 0, static_cast<float>(bins - 1)).max(last) / last).pow(slope);
  all.head(gains.size()) = gains;
  return all;
}

}  // namespace earshot::train
