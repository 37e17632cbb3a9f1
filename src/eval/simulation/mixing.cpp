#include "earshot/eval/mixing.hpp"

#include <vector>

#include "core/arrays.hpp"

namespace earshot::eval {

float rms(std::span<const float> samples) {
  return samples.empty() ? 0 : std::sqrt(as_array(samples).square().mean());
}

float gain_from_db(double decibels) { return static_cast<float>(std::pow(10, decibels / 20)); }

void set_rms(std::span<float> samples, float level) {
  if (const float now = rms(samples); now > 0) as_array(samples) *= level / now;
}

void mix_into(std::span<float> mixture, std::span<const float> part, float gain) {
  const std::size_t count = std::min(mixture.size(), part.size());
  for (std::size_t i = 0; i < count; ++i) mixture[i] += gain * part[i];
}

void add_noise(std::span<float> signal, std::span<const float> noise, double snr_db) {
  if (noise.empty()) return;
  std::vector<float> repeated(signal.size());
  for (std::size_t at = 0; at < repeated.size(); at += noise.size())
    mix_into(std::span(repeated).subspan(at), noise);
  set_rms(repeated, rms(signal) * gain_from_db(-snr_db));
  mix_into(signal, repeated);
}

}  // namespace earshot::eval
