#include "enhance/phase_features.hpp"

#include <numbers>

#include "enhance/powers.hpp"

namespace earshot::enhance {

PhaseFeatures::PhaseFeatures(int bins, int channels, double bin_hz, double hop_s)
    : bands_(bins, bin_hz, Bands::kFine),
      previous_(Eigen::ArrayXXcf::Zero(Bands::bins_of(Bands::kFine, bins, bin_hz), channels)),
      over_time_(previous_.rows()),
      over_frequency_(previous_.rows()),
      part_(previous_.rows()) {
  for (int band = 0; band < Bands::kFine; ++band) {
    const double middle_hz = (Bands::lower_edge_hz(band) + Bands::lower_edge_hz(band + 1)) / 2;
    turn_back_[band] = std::polar(1.0, -2 * std::numbers::pi * middle_hz * hop_s);
  }
}

void PhaseFeatures::push(std::span<const std::complex<float>> spectrum, Values& values) {
  const Eigen::Index bins = previous_.rows();
  const Eigen::Index channels = previous_.cols();
  const Eigen::Map<const Eigen::ArrayXXcf> frame(spectrum.data(), std::ssize(spectrum) / channels, channels);
  over_time_.setZero();
  over_frequency_.setZero();
  for (Eigen::Index channel = 0; channel < channels; ++channel) {
    const auto now = frame.col(channel).head(bins);
    over_time_ += now * previous_.col(channel).conjugate();
    // The window's middle is half a frame from the transform's origin, which flips every other bin.
    over_frequency_.tail(bins - 1) -= now.tail(bins - 1) * now.head(bins - 1).conjugate();
  }
  previous_ = frame.topRows(bins);

  const auto in_bands = [&](const Eigen::ArrayXcf& steps) {
    decltype(turn_back_) sums;
    sums.real() = bands_.sum(part_ = steps.real()).head<Bands::kFine>();
    sums.imag() = bands_.sum(part_ = steps.imag()).head<Bands::kFine>();
    return sums;
  };
  const auto set_direction = [&](Eigen::Index column, const decltype(turn_back_)& steps) {
    auto direction = values.middleCols<2>(column);
    direction << steps.real(), steps.imag();
    // In two steps, since the squares could vanish or overflow.
    direction.colwise() /= (direction.col(0).abs() + direction.col(1).abs() + kPowerFloor).eval();
    direction.colwise() *= (direction.col(0).square() + direction.col(1).square() + 1e-6F).rsqrt().eval();
  };
  set_direction(0, in_bands(over_time_) * turn_back_);
  set_direction(2, in_bands(over_frequency_));
}

}  // namespace earshot::enhance
