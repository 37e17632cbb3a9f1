#include "core/io/mono_source.hpp"

#include <algorithm>
#include <cmath>

namespace earshot {

MonoSource::MonoSource(AudioSource& original, int rate_hz, std::function<void(std::int64_t)> at_end)
    : original_(original),
      rate_hz_(rate_hz),
      at_end_(std::move(at_end)),
      downmix_(original.format()),
      resampler_({original.format().checked().sample_rate_hz, 1}, rate_hz),
      block_(4096UL * original.format().channels) {}

std::optional<std::int64_t> MonoSource::scaled(std::optional<std::int64_t> frames) const {
  if (!frames) return {};
  return std::llround(static_cast<double>(*frames) * rate_hz_ / original_.format().sample_rate_hz);
}

std::span<float> MonoSource::read(std::span<float> buffer) {
  while (ready_.empty() && !has_ended_) {
    const std::span<const float> mono = downmix_(original_.read(block_));
    frames_read_ += std::ssize(mono);
    has_ended_ = mono.empty();
    if (has_ended_ && at_end_) at_end_(frames_read_);
    ready_ = has_ended_ ? resampler_.finish() : resampler_.process(mono);
  }
  const std::size_t count = std::min(buffer.size(), ready_.size());
  std::copy_n(ready_.begin(), count, buffer.begin());
  ready_ = ready_.subspan(count);
  return buffer.first(count);
}

void MonoSource::rewind() {
  original_.rewind();
  downmix_ = Downmix(original_.format());
  resampler_ = Resampler({original_.format().sample_rate_hz, 1}, rate_hz_);
  ready_ = {};
  frames_read_ = 0;
  has_ended_ = false;
}

}  // namespace earshot
