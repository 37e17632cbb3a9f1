#include "train/data/synthetic_noise.hpp"

#include <complex>
#include <numbers>

#include "earshot/eval/mixing.hpp"
#include "extract/features.hpp"
#include "train/data/data.hpp"

namespace earshot::train {
namespace {

using extract::kRateHz;

double log_uniform(double low, double high, Random& random) {
  return low * std::pow(high / low, random.between(0, 1));
}

void add_partial(Samples& samples, double frequency_hz, double decay_s, double amplitude, Random& random) {
  const auto turn =
      std::polar(std::exp(-1 / (decay_s * kRateHz)), 2 * std::numbers::pi * frequency_hz / kRateHz);
  auto phasor = std::polar(amplitude, random.between(0, 2 * std::numbers::pi));
  for (float& sample : samples) sample += static_cast<float>((phasor *= turn).real());
}

Samples impact(Random& random) {
  const double decay_s = log_uniform(0.003, 0.15, random);
  Samples sound(static_cast<std::size_t>(6 * decay_s * kRateHz));
  const double kept = std::exp(-random.between(1, 6) / (decay_s * kRateHz));
  double envelope = 1;
  for (float& sample : sound) sample = static_cast<float>((envelope *= kept) * random.between(-1, 1));
  Colour(random).apply(sound);
  const double lowest_hz = log_uniform(60, 3000, random);
  for (std::size_t partials = random.below(8); partials > 0; --partials)
    add_partial(sound, log_uniform(lowest_hz, 7500, random), decay_s * random.between(0.3, 1),
                random.between(0, 0.7), random);
  return sound;
}

}  // namespace

Samples clatter(std::size_t length, Random& random) {
  std::vector<Samples> sounds(3 + random.below(20));
  for (Samples& sound : sounds) sound = impact(random);
  Samples noise(length);
  const double gap_s = log_uniform(0.08, 0.8, random);
  for (std::size_t at = 0; at < length; at += random.share(kRateHz, 0.1 * gap_s, 2 * gap_s)) {
    eval::mix_into(std::span(noise).subspan(at), sounds[random.below(sounds.size())],
                   eval::gain_from_db(random.between(-20, 0)));
  }
  return noise;
}

Samples breaths(std::size_t length, Random& random) {
  Samples noise(length);
  for (std::size_t at = random.share(kRateHz, 0, 2); at < length; at += random.share(kRateHz, 0.8, 4)) {
    Samples breath(random.share(kRateHz, 0.2, 1.8));
    for (std::size_t resonances = 1 + random.below(5); resonances > 0; --resonances) {
      const double centre_hz = log_uniform(40, 5000, random);
      const auto turn = std::polar(std::exp(-centre_hz * random.between(0.2, 2) / kRateHz),
                                   2 * std::numbers::pi * centre_hz / kRateHz);
      const double gain = log_uniform(0.1, 1, random);
      std::complex<double> state;
      for (float& sample : breath)
        sample += static_cast<float>(gain * (state = state * turn + random.between(-1, 1)).real());
    }
    const auto skew = static_cast<float>(random.between(0.4, 1.2));
    as_array(breath) *=
        (Eigen::ArrayXf::LinSpaced(std::ssize(breath), 0, 1).pow(skew) * std::numbers::pi_v<float>)
            .sin()
            .square();
    eval::mix_into(std::span(noise).subspan(at), breath, eval::gain_from_db(random.between(-12, 0)));
  }
  return noise;
}

Samples hum(std::size_t length, Random& random) {
  Samples noise(length);
  const double fundamental_hz = log_uniform(20, random.chance(0.7) ? 130 : 3000, random);
  const double fall = random.between(0.3, 2);
  for (int harmonic = 1; harmonic < 30 && harmonic * fundamental_hz < 7800; ++harmonic) {
    add_partial(noise, harmonic * fundamental_hz, INFINITY,
                log_uniform(0.1, 1, random) * std::pow(harmonic, -fall), random);
  }
  return noise;
}

}  // namespace earshot::train
