#include "earshot/core/resample.hpp"

#include <soxr.h>

#include "core/check.hpp"
#include "core/dsp/downmix.hpp"
#include "earshot/core/audio_source.hpp"

namespace earshot {

Resampler::Resampler(AudioFormat input, int output_rate_hz)
    : state_(nullptr, [](void* state) { soxr_delete(static_cast<soxr_t>(state)); }),
      channels_(input.checked().channels) {
  in_range("the output rate in Hz", output_rate_hz, kMinSampleRateHz, kMaxSampleRateHz);
  if (input.sample_rate_hz == output_rate_hz) return;
  soxr_error_t error = nullptr;
  state_.reset(
      soxr_create(input.sample_rate_hz, output_rate_hz, input.channels, &error, nullptr, nullptr, nullptr));
  if (error != nullptr) fail("cannot resample: ", error);
}

std::span<const float> Resampler::process(std::span<const float> interleaved) {
  if (!state_ || interleaved.empty()) return interleaved;
  return run(interleaved.data(), interleaved.size() / channels_);
}

std::span<const float> Resampler::finish() { return state_ ? run(nullptr, 0) : std::span<const float>(); }

std::span<const float> Resampler::run(const float* input, std::size_t frames) {
  constexpr std::size_t kRoom = 4096;
  std::size_t ready = 0;
  for (std::size_t made = kRoom; made == kRoom || frames > 0; ready += made) {
    output_.resize(std::max(output_.size(), (ready + kRoom) * channels_));
    std::size_t taken = 0;
    const soxr_error_t error = soxr_process(static_cast<soxr_t>(state_.get()), input, frames, &taken,
                                            &output_[ready * channels_], kRoom, &made);
    if (error != nullptr) fail("cannot resample: ", error);
    input += taken * channels_;
    frames -= taken;
  }
  return {output_.data(), ready * channels_};
}

Audio resample(const Audio& audio, int rate_hz) {
  Resampler resampler(audio.format, rate_hz);
  Audio result{.format = {rate_hz, audio.format.channels}};
  const AudioSink keep = append_to(result.samples);
  keep(resampler.process(audio.samples));
  keep(resampler.finish());
  return result;
}

std::vector<float> to_mono(const Audio& audio, int rate_hz) {
  Audio mono{.format = {audio.format.sample_rate_hz, 1}};
  append_to(mono.samples)(Downmix(audio.format)(audio.samples));
  return resample(mono, rate_hz).samples;
}

}  // namespace earshot
