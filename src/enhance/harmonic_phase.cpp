#include "enhance/harmonic_phase.hpp"

#include <numbers>

namespace earshot::enhance {

HarmonicPhase::HarmonicPhase(int bins, int channels, double bin_hz, double hop_s)
    : bin_hz_(static_cast<float>(bin_hz)),
      radians_per_hz_(static_cast<float>(2 * std::numbers::pi * hop_s)),
      previous_(Eigen::ArrayXXcf::Zero(bins, channels)),
      turn_back_(bins),
      turn_(bins),
      agreement_(bins) {}

/// Eq. 3. Each harmonic turns as far as the one below it and the fundamental together.
void HarmonicPhase::predict(float pitch_hz) {
  pitch_hz_ = pitch_hz;
  const std::complex<float> fundamental = std::polar(1.F, -radians_per_hz_ * pitch_hz);
  std::complex<float> harmonic = fundamental;
  int number = 1;
  for (Eigen::Index bin = 0; bin < turn_back_.size(); ++bin) {
    for (; static_cast<float>(bin) * bin_hz_ > (static_cast<float>(number) + 0.5F) * pitch_hz; ++number)
      harmonic *= fundamental;
    turn_back_[bin] = harmonic;
  }
}

const Eigen::ArrayXf& HarmonicPhase::agreement(std::span<const std::complex<float>> spectrum,
                                               float pitch_hz) {
  if (pitch_hz != pitch_hz_) predict(pitch_hz);
  const Eigen::Index channels = previous_.cols();
  const Eigen::Map<const Eigen::ArrayXXcf> frame(spectrum.data(), std::ssize(spectrum) / channels, channels);
  turn_.setZero();
  for (Eigen::Index channel = 0; channel < channels; ++channel) {
    turn_ += frame.col(channel).head(turn_.size()) * previous_.col(channel).conjugate() * turn_back_;
  }
  previous_ = frame.topRows(turn_.size());
  for (Eigen::Index bin = 0; bin < turn_.size(); ++bin) {
    // By way of the tangent, since the turn's own square could vanish or overflow.
    const float tangent = turn_[bin].imag() / (std::abs(turn_[bin].real()) + 1e-30F);
    agreement_[bin] = std::copysign(1 / std::sqrt(1 + tangent * tangent), turn_[bin].real());
  }
  return agreement_;
}

}  // namespace earshot::enhance
