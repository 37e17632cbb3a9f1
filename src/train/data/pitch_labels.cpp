#include "train/data/pitch_labels.hpp"

#include "train/data/data.hpp"

namespace earshot::train {
namespace {

constexpr int kHalfRateHz = 8000;
constexpr int kLength = kHalfRateHz / 50;
constexpr int kShortestPeriod = kHalfRateHz / 420;
constexpr int kLongestPeriod = kHalfRateHz / 60;
constexpr float kVoicedCorrelation = 0.7F;
/// Multiples of the period correlate too, so the shortest that comes this near to the best one wins.
constexpr float kNearlyBest = 0.88F;

}  // namespace

PitchLabeller::PitchLabeller(std::span<const float> clean)
    : halved_(Eigen::Map<const Matrix>(clean.data(), std::ssize(clean) / 2, 2).rowwise().mean()),
      energy_before_(Eigen::VectorXd::Zero(halved_.size() + 1)) {
  for (Eigen::Index i = 0; i < halved_.size(); ++i)
    energy_before_[i + 1] = energy_before_[i] + halved_[i] * halved_[i];
}

float PitchLabeller::pitch_hz(std::ptrdiff_t middle) const {
  middle /= 2;
  if (middle < kLength || middle + kLength > halved_.size()) return 0;
  const auto energy = [&](Eigen::Index start) {
    return static_cast<float>(energy_before_[start + kLength] - energy_before_[start]) + 1e-9F;
  };
  if (energy(middle - kLength / 2) < 0.01F * kSpeechLevel * kSpeechLevel * kLength) return 0;
  Eigen::Array<float, kLongestPeriod + 2, 1> correlation = decltype(correlation)::Zero();
  for (int period = kShortestPeriod - 1; period <= kLongestPeriod + 1; ++period) {
    const Eigen::Index early = middle - (kLength + period) / 2;
    correlation[period] = halved_.segment<kLength>(early).dot(halved_.segment<kLength>(early + period)) /
                          std::sqrt(energy(early) * energy(early + period));
  }
  const float needed = std::max(kNearlyBest * correlation.maxCoeff(), kVoicedCorrelation);
  for (int period = kShortestPeriod; period <= kLongestPeriod; ++period) {
    const float rise = correlation[period] - correlation[period - 1];
    const float fall = correlation[period] - correlation[period + 1];
    if (correlation[period] >= needed && rise > 0 && fall >= 0)
      return kHalfRateHz / (static_cast<float>(period) + (rise - fall) / (2 * (rise + fall)));
  }
  return 0;
}

}  // namespace earshot::train
