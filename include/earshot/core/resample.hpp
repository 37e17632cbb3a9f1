#pragma once

#include <memory>
#include <span>
#include <vector>

#include "earshot/core/audio.hpp"

namespace earshot {

/// Changes the rate of a stream. The output is aligned with the input: the filter's delay is removed.
class Resampler {
 public:
  Resampler(AudioFormat input, int output_rate_hz);

  /// Returns the interleaved output that is ready, which is valid until the next call.
  std::span<const float> process(std::span<const float> interleaved);
  /// Ends the stream and returns the rest.
  std::span<const float> finish();

 private:
  std::span<const float> run(const float* input, std::size_t frames);

  std::unique_ptr<void, void (*)(void*)> state_;
  std::size_t channels_;
  std::vector<float> output_;
};

Audio resample(const Audio& audio, int rate_hz);

/// The mean of the channels, at `rate_hz`.
std::vector<float> to_mono(const Audio& audio, int rate_hz);

}  // namespace earshot
