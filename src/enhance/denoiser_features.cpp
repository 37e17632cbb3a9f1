#include "enhance/denoiser_features.hpp"

#include "core/simd/fast_math.hpp"
#include "enhance/powers.hpp"

namespace earshot::enhance {
namespace {

/// The level is the mean of the last 1.5 s, without the bands of rumble, offset and treble.
constexpr float kLevelRate = float{kNeuralHopMs} / 1500;
constexpr int kRumbleBands = 3;
/// The features end 65 dB below the level.
constexpr float kDepth = 3e-7F;
constexpr float kSnrScale = 0.4F;

bool is_quick(int size) {
  for (const int factor : {2, 3, 5, 7, 11}) {
    while (size % factor == 0) size /= factor;
  }
  return size == 1;
}

}  // namespace

StftShape neural_shape(double sample_rate_hz) {
  const auto wanted = static_cast<int>(std::lround(sample_rate_hz * kNeuralHopMs / 1000));
  for (int offset = 0;; ++offset) {
    for (const int hop : {wanted - offset, wanted + offset}) {
      if (is_quick(hop)) return {.size = 2 * hop, .hop = hop};
    }
  }
}

Bands::Values DenoiserFeatures::share_above_noise(const Bands::Values& snrs) {
  return 1 - (snrs / -kSnrScale).exp();
}

DenoiserFeatures::DenoiserFeatures()
    : tracker_(Bands::kCount, kNeuralHopMs / 1000, kFrameMs / 1000), power_(Bands::kCount) {}

void DenoiserFeatures::reset() {
  tracker_.reset();
  level_ = 0;
  level_rate_ = 1;
}

void DenoiserFeatures::push(const Bands::Values& power) {
  if (const float mean = power.segment<Bands::kBelowTreble - kRumbleBands>(kRumbleBands).mean();
      mean > kPowerFloor) {
    level_ += level_rate_ * (mean - level_);
    level_rate_ = std::max(level_rate_ / (1 + level_rate_), kLevelRate);
  }
  const float scale = 1 / (level_ + kPowerFloor);
  power_ = power;
  const Eigen::ArrayXf& noise = tracker_.update(power_);
  const auto logarithm = [scale](float of) { return fast_log(std::min(of * scale + kDepth, 1e6F)); };
#pragma omp simd
  for (Eigen::Index band = 0; band < Bands::kCount; ++band) {
    const float level = logarithm(power[band]);
    levels_[band] = 0.25F * level + 0.8F;
    snrs_[band] = kSnrScale * (level - logarithm(noise[band]));
  }
}

}  // namespace earshot::enhance
