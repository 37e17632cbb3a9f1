#include "train/losses/perceptual_loss.hpp"

#include "enhance/bands.hpp"
#include "train/backend/parameters.hpp"

namespace earshot::train {
namespace {

using enhance::Bands;

constexpr int kCriticalBands = 40;
constexpr double kBandBark = 0.53;
/// Puts speech at a listening level, in units of the threshold of hearing.
constexpr double kListeningPower = 1.5e9;
/// A quiet room's own noise, which masks what is far weaker.
constexpr double kMaskingPower = 150;
constexpr int kSyllableFrames = 20;

double bark(double hz) { return 13 * std::atan(0.00076 * hz) + 3.5 * std::atan(hz * hz / (7500.0 * 7500)); }

Matrix critical_bands() {
  return Matrix::NullaryExpr(Bands::kCount, kCriticalBands, [](Eigen::Index band, Eigen::Index critical) {
    if (band >= Bands::kBelowTreble) return 0.F;
    const double low_hz = Bands::lower_edge_hz(static_cast<int>(band));
    const double high_hz = Bands::lower_edge_hz(static_cast<int>(band) + 1);
    const double start = kBandBark * (static_cast<double>(critical) + 0.3);
    const double shared = std::min(bark(high_hz), start + kBandBark) - std::max(bark(low_hz), start);
    const double high_pass = 1 / (1 + std::pow(100 / high_hz, 4));
    return static_cast<float>(kListeningPower * high_pass * std::max(shared, 0.0) /
                              (bark(high_hz) - bark(low_hz)));
  });
}

/// Loud moments count most within a syllable, and bad syllables within an example.
at::Tensor over_time(const at::Tensor& frames) {
  const std::int64_t length = std::min<std::int64_t>(kSyllableFrames, frames.size(1));
  return frames.unfold(1, length, length / 2).pow(6).mean(2).add(1e-6).pow(1.0 / 3).mean(1).sqrt();
}

}  // namespace

at::Tensor perceptual_loss(const at::Tensor& output_power, const at::Tensor& clean_power) {
  static const at::Tensor filters = to_tensor(critical_bands());
  at::Tensor output = output_power.matmul(beside(output_power, filters)).add(kMaskingPower);
  at::Tensor clean = clean_power.matmul(beside(output_power, filters)).add(kMaskingPower);
  // A listener forgives a steady colour, and a change of gain.
  clean = clean.mul(output.mean(1, true).add(1e3).div(clean.mean(1, true).add(1e3)).clamp(0.1, 10));
  const at::Tensor frame_power = clean.sum(2, true);
  const at::Tensor gain = frame_power.add(5e3).div(output.sum(2, true).add(5e3)).clamp(3e-4, 5);
  output = output.mul(gain.lerp(gain.roll(1, 1), 0.2));

  const auto loudness = [](const at::Tensor& power) { return power.add(1).log().mul(0.23).exp().mul(0.187); };
  const at::Tensor heard = loudness(output);
  const at::Tensor expected = loudness(clean);
  const at::Tensor disturbance =
      heard.sub(expected).abs().sub(heard.minimum(expected), 0.25).relu().mul(kBandBark);
  // What is added disturbs more than what is lost.
  const at::Tensor excess = output.add(50).div(clean.add(50)).clamp(1, 8).log().mul(1.2).exp();
  const at::Tensor added = excess.mul(excess.sub(2).mul(0.5).clamp(0, 1));
  const at::Tensor softness = frame_power.squeeze(2).add(1e5).div(1e7).pow(-0.04);
  const at::Tensor symmetric = disturbance.square().sum(2).mul(kCriticalBands * kBandBark).add(1e-6).sqrt();
  const at::Tensor asymmetric = disturbance.mul(added).sum(2);
  const auto saturated = [&](const at::Tensor& frames) {
    return frames.mul(softness).div(55).tanh().mul(55);
  };
  return over_time(saturated(symmetric)).mul(0.1).add(over_time(saturated(asymmetric)), 0.0309);
}

at::Tensor envelope_loss(const at::Tensor& output_power, const at::Tensor& clean_power) {
  static const at::Tensor third_octaves =
      to_tensor(Matrix::NullaryExpr(Bands::kCount, 15, [](Eigen::Index band, Eigen::Index third) {
        const double middle_hz = (Bands::lower_edge_hz(static_cast<int>(band)) +
                                  Bands::lower_edge_hz(static_cast<int>(band) + 1)) /
                                 2;
        return middle_hz > 0 && std::lround(3 * std::log2(middle_hz / 150)) == third ? 1.F : 0.F;
      }));
  const std::int64_t length = std::min<std::int64_t>(24, clean_power.size(1));
  const auto swings = [&](const at::Tensor& power) {
    const at::Tensor segments =
        power.matmul(beside(power, third_octaves)).add(1e-8).sqrt().unfold(1, length, length / 3);
    return segments.sub(segments.mean(3, true));
  };
  const at::Tensor heard = swings(output_power);
  const at::Tensor wanted = swings(clean_power);
  const at::Tensor wanted_energy = wanted.square().sum(3);
  const at::Tensor correlation =
      heard.mul(wanted).sum(3).mul(heard.square().sum(3).add(1e-8).mul(wanted_energy.add(1e-8)).rsqrt());
  const at::Tensor has_speech =
      wanted_energy.narrow(2, 2, 13).sum(2, true).gt(0.02).logical_and(wanted_energy.gt(1e-5));
  return correlation.neg().add(1).mul(has_speech).sum().div(has_speech.sum().add(1));
}

}  // namespace earshot::train
