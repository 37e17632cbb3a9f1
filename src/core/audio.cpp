#include "earshot/core/audio.hpp"

#include <cmath>

#include "core/check.hpp"

namespace earshot {

AudioFormat AudioFormat::checked() const {
  return {in_range("the sample rate in Hz", sample_rate_hz, kMinSampleRateHz, kMaxSampleRateHz),
          in_range("the number of channels", channels, 1, kMaxChannels)};
}

void check_samples(std::span<const float> samples) {
  int all_fine = 1;  // no early exit, so that the loop is vectorised
  for (const float sample : samples) all_fine &= static_cast<int>(std::abs(sample) <= kMaxSample);
  if (all_fine == 0) fail("the audio holds NaN, infinity or samples beyond ±", kMaxSample);
}

}  // namespace earshot
