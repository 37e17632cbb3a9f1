#include "train/data/responses.hpp"

#include <numbers>

#include "core/arrays.hpp"
#include "core/dsp/fft.hpp"
#include "earshot/eval/mixing.hpp"

namespace earshot::train {
namespace {

constexpr int kTaps = 2 * (kResponseBins - 1);

Eigen::ArrayXf bins_hz() { return Eigen::ArrayXf::LinSpaced(kResponseBins, 0, kRateHz / 2.F).max(1); }

/// A Butterworth filter's gains. A negative order makes a high-pass.
Eigen::ArrayXf low_pass(double corner_hz, double order) {
  return (1 + (bins_hz() / corner_hz).pow(2 * order).min(1e30F)).rsqrt();
}

}  // namespace

Audio statistical_room_response(double reverberation_s, Random& random, int rate_hz) {
  Audio response{{rate_hz, 1},
                 Samples(static_cast<std::size_t>(std::min(0.8 * reverberation_s, 0.9) * rate_hz))};
  const auto kept_over = [&](double seconds) {
    return static_cast<float>(std::pow(1e-3, 1 / (seconds * rate_hz)));
  };
  const float bass_kept = kept_over(reverberation_s);
  const float treble_kept = kept_over(reverberation_s * random.between(0.4, 1));
  const auto crossover = static_cast<float>(random.between(0.1, 0.7) * kRateHz / rate_hz);
  const double dense_from = random.between(0.005, 0.06) * rate_hz;
  float bass = 0;
  float bass_level = 1;
  auto treble_level = static_cast<float>(random.between(0.4, 1));
  for (std::size_t tap = random.share(rate_hz, 0.0005, 0.008); tap < response.samples.size(); ++tap) {
    const double density = std::min(0.02 + std::pow(static_cast<double>(tap) / dense_from, 2), 1.0);
    const double draw = random.between(-1, 1) / density;
    const auto echo = static_cast<float>(std::abs(draw) < 1 ? draw / std::sqrt(density) : 0);
    bass += crossover * (echo - bass);
    response.samples[tap] = (bass_level *= bass_kept) * bass + (treble_level *= treble_kept) * (echo - bass);
  }
  const double direct_to_reverberant_db = random.between(-14, 9);
  response.samples[0] = eval::rms(response.samples) * std::sqrt(static_cast<float>(response.frames())) *
                        eval::gain_from_db(direct_to_reverberant_db);
  return response;
}

Eigen::ArrayXf microphone_gains(Random& random) {
  const double spread_db = random.between(1, 9);
  const double tilt_db_per_octave = random.between(-2.5, 2.5);
  Eigen::ArrayXf gains = eval::draw_equaliser(kResponseBins, spread_db, tilt_db_per_octave, random);
  for (std::size_t resonances = random.below(5); resonances > 0; --resonances) {
    const double centre_hz = random.log_between(300, 7500);
    const double width_hz = centre_hz * random.between(0.05, 0.25);
    gains *= (random.between(-0.9, 0.9) / (1 + ((bins_hz() - centre_hz) / width_hz).square())).exp();
  }
  return gains;
}

Eigen::ArrayXf telephone_gains(Random& random) {
  const double order = random.between(2, 8);
  const double low_hz = random.chance(0.7) ? random.between(240, 360) : random.between(80, 240);
  const double high_hz = random.between(3200, 3900);
  return low_pass(low_hz, -order) * low_pass(high_hz, 1.5 * order) * (bins_hz() < 3950).cast<float>();
}

Eigen::ArrayXf band_limit_gains(Random& random) {
  const bool cuts_bass = random.chance(0.35);
  const double corner_hz = cuts_bass ? random.between(80, 400) : random.between(3500, 7600);
  return low_pass(corner_hz, cuts_bass ? -random.between(1, 6) : random.log_between(4, 50));
}

Audio filter_with(const Eigen::ArrayXf& gains) {
  const Eigen::ArrayXf speech = low_pass(500, 1) * low_pass(150, -2);
  RealFft fft(kTaps);
  as_array(fft.bins()) = (gains * std::sqrt(speech.square().sum() / (speech * gains).square().sum()) / kTaps)
                             .cast<std::complex<float>>();
  fft.inverse();
  Audio filter{{}, Samples(kTaps)};
  for (int tap = 0; tap < kTaps; ++tap) {
    const float root_hann = std::sin(std::numbers::pi_v<float> * static_cast<float>(tap) / kTaps);
    filter.samples[tap] = fft.samples()[(tap + kTaps / 2) % kTaps] * root_hann * root_hann;
  }
  return filter;
}

void apply_filter(Samples& samples, const Audio& filter) {
  samples.resize(samples.size() + kTaps / 2);
  samples = eval::convolve(samples, filter).samples;
  samples.erase(samples.begin(), samples.begin() + kTaps / 2);
}

}  // namespace earshot::train
