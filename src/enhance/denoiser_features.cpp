#include "enhance/denoiser_features.hpp"

#include "core/simd/fast_math.hpp"
#include "enhance/powers.hpp"

namespace earshot::enhance {
namespace {

/// The level is the mean of the last 1.5 s, without the bands of rumble and offset.
constexpr float kLevelRate = float{kNeuralHopMs} / 1500;
constexpr int kRumbleBands = 3;
/// The features end 65 dB below the level.
constexpr float kDepth = 3e-7F;

}  // namespace

DenoiserFeatures::DenoiserFeatures()
    : tracker_(Bands::kCount, kNeuralHopMs / 1000, kFrameMs / 1000), power_(Bands::kCount) {}

void DenoiserFeatures::reset() {
  tracker_.reset();
  level_ = 0;
  level_rate_ = 1;
}

void DenoiserFeatures::push(const Bands::Values& power) {
  if (const float mean = power.tail<Bands::kCount - kRumbleBands>().mean(); mean > kPowerFloor) {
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
    snrs_[band] = 0.4F * (level - logarithm(noise[band]));
  }
}

}  // namespace earshot::enhance
