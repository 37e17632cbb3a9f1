#include "train/data/synthetic_noise.hpp"

#include <complex>
#include <numbers>

#include "core/arrays.hpp"
#include "earshot/eval/mixing.hpp"
#include "train/data/responses.hpp"

namespace earshot::train {
namespace {

void add_partial(Samples& samples, double frequency_hz, double decay_s, double amplitude, Random& random) {
  const auto turn =
      std::polar(std::exp(-1 / (decay_s * kRateHz)), 2 * std::numbers::pi * frequency_hz / kRateHz);
  auto phasor = std::polar(amplitude, random.between(0, 2 * std::numbers::pi));
  for (float& sample : samples) sample += static_cast<float>((phasor *= turn).real());
}

Samples impact(double decay_s, std::size_t partials, Random& random) {
  Samples sound(static_cast<std::size_t>(6 * decay_s * kRateHz));
  const double kept = std::exp(-random.between(1, 6) / (decay_s * kRateHz));
  double envelope = 1;
  for (float& sample : sound) sample = static_cast<float>((envelope *= kept) * random.between(-1, 1));
  apply_filter(sound, filter_with(microphone_gains(random)));
  const double lowest_hz = random.log_between(60, 3000);
  for (; partials > 0; --partials)
    add_partial(sound, random.log_between(lowest_hz, 7500), decay_s * random.between(0.3, 1),
                random.between(0, 0.7), random);
  return sound;
}

}  // namespace

Samples clatter(std::size_t length, Random& random) {
  std::vector<Samples> sounds(3 + random.below(20));
  for (Samples& sound : sounds) {
    const double decay_s = random.log_between(0.003, 0.15);
    sound = impact(decay_s, random.below(8), random);
  }
  Samples noise(length);
  const double gap_s = random.log_between(0.08, 0.8);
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
      const double centre_hz = random.log_between(40, 5000);
      const auto turn = std::polar(std::exp(-centre_hz * random.between(0.2, 2) / kRateHz),
                                   2 * std::numbers::pi * centre_hz / kRateHz);
      const double gain = random.log_between(0.1, 1);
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
  const double fundamental_hz = random.log_between(20, random.chance(0.7) ? 130 : 3000);
  const double fall = random.between(0.3, 2);
  for (int harmonic = 1; harmonic < 30 && harmonic * fundamental_hz < 7800; ++harmonic) {
    add_partial(noise, harmonic * fundamental_hz, INFINITY,
                random.log_between(0.1, 1) * std::pow(harmonic, -fall), random);
  }
  return noise;
}

Samples whine(std::size_t length, Random& random) {
  Samples noise(length);
  for (std::size_t tones = 1 + random.below(3); tones > 0; --tones) {
    const double frequency_hz = random.between(0.125, 0.49) * kRateHz;
    add_partial(noise, frequency_hz, INFINITY, random.log_between(0.1, 1), random);
  }
  return noise;
}

Samples beeps(std::size_t length, Random& random) {
  Samples noise(length);
  const double beep_s = random.log_between(0.08, 2);
  const double gap_s = random.log_between(0.02, 3);
  std::vector<Samples> notes(1 + random.below(8), Samples(static_cast<std::size_t>(beep_s * kRateHz)));
  for (Samples& note : notes) {
    for (std::size_t tones = 1 + random.below(3); tones > 0; --tones)
      add_partial(note, random.log_between(300, 2000), INFINITY, 1, random);
  }
  for (std::size_t at = 0; at < length; at += static_cast<std::size_t>((beep_s + gap_s) * kRateHz))
    eval::mix_into(std::span(noise).subspan(at), notes[random.below(notes.size())]);
  return noise;
}

Samples applause(std::size_t length, Random& random) {
  Samples noise(length);
  for (auto people = std::lround(random.log_between(2, 60)); people > 0; --people) {
    const Samples clap = impact(random.between(0.002, 0.006), 0, random);
    const double period_s = random.between(0.18, 0.4);
    const double level_db = random.between(-15, 0);
    for (std::size_t at = random.share(kRateHz, 0, 0.5); at < length;
         at += random.share(kRateHz, 0.9 * period_s, 1.1 * period_s))
      eval::mix_into(std::span(noise).subspan(at), clap,
                     eval::gain_from_db(level_db + random.between(-4, 0)));
  }
  return noise;
}

}  // namespace earshot::train
