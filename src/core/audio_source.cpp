#include "earshot/core/audio_source.hpp"

#include <algorithm>

#include "core/check.hpp"

namespace earshot {

MemorySource::MemorySource(const Audio& audio) : audio_(&audio) {
  if (audio.samples.size() % audio.format.checked().channels != 0) {
    fail(audio.samples.size(), " samples are no whole number of frames of ", audio.format.channels,
         " channels");
  }
  check_samples(audio.samples);
}

std::span<float> MemorySource::read(std::span<float> buffer) {
  const std::size_t room = buffer.size() - buffer.size() % audio_->format.channels;
  const std::size_t count = std::min(room, audio_->samples.size() - position_);
  std::copy_n(audio_->samples.data() + position_, count, buffer.data());
  position_ += count;
  return buffer.first(count);
}

std::int64_t drain(AudioSource& source, const AudioSink& sink, const Progress& progress) {
  const AudioFormat format = source.format();
  const auto total = static_cast<double>(source.frames().value_or(0));
  std::vector<float> buffer(static_cast<std::size_t>(format.sample_rate_hz / (source.is_live() ? 100 : 4)) *
                            format.channels);
  std::int64_t done = 0;
  for (auto block = source.read(buffer); !block.empty(); block = source.read(buffer)) {
    sink(block);
    done += std::ssize(block) / format.channels;
    const double share = total > 0 ? std::min(static_cast<double>(done) / total, 1.0) : 0.0;
    if (progress && !progress(share)) throw Cancelled();
  }
  return done;
}

AudioSink append_to(std::vector<float>& samples) {
  return
      [&samples](std::span<const float> block) { samples.insert(samples.end(), block.begin(), block.end()); };
}

}  // namespace earshot
