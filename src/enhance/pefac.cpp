#include "enhance/pefac.hpp"

#include <algorithm>
#include <numbers>

#include "enhance/powers.hpp"

namespace earshot::enhance {
namespace {

constexpr float kLogStep = 0.01F;
constexpr float kLowestPitchHz = 60;
constexpr float kFilterStart = 0.5F;  // times the pitch
constexpr float kPeakWidth = 1.8F;    // γ
constexpr double kAverageTimeS = 3;
constexpr int kEqualiseEvery = 4;

/// e^q for the first points of the axis, where the first point is 1.
Eigen::ArrayXf axis_ratios(int points) {
  return Eigen::ArrayXf::LinSpaced(points, 0, kLogStep * static_cast<float>(points - 1)).exp();
}

/// Eq. 6, with its sign corrected.
Eigen::ArrayXf harmonic_filter() {
  const Eigen::ArrayXf harmonic = kFilterStart * axis_ratios(Pefac::kFilterTaps);
  const Eigen::ArrayXf comb = 1 / (kPeakWidth - (2 * std::numbers::pi_v<float> * harmonic).cos());
  return comb - comb.mean();
}

/// Forward and backward through a one-pole filter, which spans about half an octave.
void smooth_over_frequency(Eigen::ArrayXf& values) {
  constexpr float kRate = 0.05F;
  for (Eigen::Index i = 1; i < values.size(); ++i)
    values[i] = (1 - kRate) * values[i - 1] + kRate * values[i];
  for (Eigen::Index i = values.size() - 2; i >= 0; --i)
    values[i] = (1 - kRate) * values[i + 1] + kRate * values[i];
}

}  // namespace

StftShape Pefac::shape_for(int sample_rate_hz, double hop_ms) {
  return StftShape::near(sample_rate_hz, 90, hop_ms, Window::kHann);
}

Pefac::Pefac(int sample_rate_hz, StftShape shape, const Eigen::ArrayXf& speech_spectrum)
    : bins_(shape.bins()),
      average_memory_(memory_for(kAverageTimeS, static_cast<double>(shape.hop) / sample_rate_hz)),

      filter_(harmonic_filter()),
      smoothed_speech_(speech_spectrum),
      log_axis_(kAxisPoints),
      average_(Eigen::ArrayXf::Zero(kAxisPoints)),
      equaliser_(Eigen::ArrayXf::Zero(kAxisPoints)),
      salience_(kPitches) {
  const float bins_per_hz = static_cast<float>(shape.size) / static_cast<float>(sample_rate_hz);
  bin_of_point_ = (axis_ratios(kAxisPoints) * kFilterStart * kLowestPitchHz * bins_per_hz)
                      .min(static_cast<float>(bins_) - 1.001F);
  power_.resize(static_cast<Eigen::Index>(bin_of_point_.maxCoeff()) + 2);
  smooth_over_frequency(smoothed_speech_);
}

void Pefac::reset() {
  frames_ = 0;
  average_.setZero();
  equaliser_.setZero();
}

const Eigen::ArrayXf& Pefac::to_log_axis(Spectrum spectrum) {
  sum_channel_powers(spectrum, bins_, power_);

#pragma omp simd
  for (Eigen::Index point = 0; point < kAxisPoints; ++point) {
    const int below = static_cast<int>(bin_of_point_[point]);
    const float above_share = bin_of_point_[point] - static_cast<float>(below);
    log_axis_[point] = power_[below] + above_share * (power_[below + 1] - power_[below]);
  }
  return log_axis_;
}

/// The ratio in eq. 7, which takes the recording's average spectrum to that of speech, and so undoes its
/// level, its colour and narrow-band noise.
void Pefac::follow_average() {
  if (log_axis_.maxCoeff() <= kPowerFloor) return;
  const float even_weight = 1 / static_cast<float>(++frames_);
  average_ += std::max(1 - average_memory_, even_weight) * (log_axis_ - average_);
  if (frames_ % kEqualiseEvery != 0 && frames_ > 4L * kEqualiseEvery) return;
  equaliser_ = average_;
  smooth_over_frequency(equaliser_);
  equaliser_ = smoothed_speech_ / (equaliser_ + 1e-6F * equaliser_.maxCoeff() + kPowerFloor);
}

/// Eq. 8, for a block of pitches at a time, whose sums stay in registers.
void Pefac::correlate() {
  constexpr int kBlock = 64;
  static_assert(kPitches % kBlock == 0);
  for (Eigen::Index first = 0; first < kPitches; first += kBlock) {
    std::array<float, kBlock> sums{};
    for (Eigen::Index tap = 0; tap < kFilterTaps; ++tap) {
      const float* powers = &log_axis_[first + tap];
#pragma omp simd
      for (int i = 0; i < kBlock; ++i) sums[i] += filter_[tap] * powers[i];
    }
    std::ranges::copy(sums, &salience_[first]);
  }
}

PitchEvidence Pefac::analyze(Spectrum spectrum) {
  to_log_axis(spectrum);
  follow_average();
  log_axis_ *= equaliser_;
  correlate();

  PitchEvidence evidence;
  auto& best = evidence.candidates;
  best.fill({.log_hz = std::log(2 * kLowestPitchHz)});
  for (Eigen::Index pitch = 1; pitch + 1 < kPitches; ++pitch) {
    const float peak = salience_[pitch];
    const float rise = peak - salience_[pitch - 1];
    const float fall = peak - salience_[pitch + 1];
    if (peak <= best.back().strength || rise <= 0 || fall < 0) continue;
    const float vertex = static_cast<float>(pitch) + (rise - fall) / (2 * (rise + fall));
    best.back() = {std::log(kLowestPitchHz) + kLogStep * vertex, peak};
    std::ranges::sort(best, std::greater(), &PitchCandidate::strength);
  }
  const float total = log_axis_.sum() + 1e-9F;
  const float peaks = best[0].strength + best[1].strength + best[2].strength;
  evidence.features = {std::log(total / kAxisPoints), std::log(peaks / total + 0.01F)};
  const float strongest = best[0].strength + 1e-30F;
  for (PitchCandidate& candidate : best) candidate.strength /= strongest;
  return evidence;
}

}  // namespace earshot::enhance
