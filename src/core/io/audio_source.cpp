#include "earshot/core/audio_source.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/dsp/channels.hpp"
#include "core/io/block_reader.hpp"

namespace earshot {

MemorySource::MemorySource(const Audio& audio) : audio_(&audio) {
  whole_frames(audio.samples, audio.format.checked().channels);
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
  BlockReader reader(source, progress);
  std::vector<float> buffer;
  std::int64_t samples = 0;
  for (auto block = reader.read(buffer); !block.empty(); block = reader.read(buffer)) {
    sink(block);
    samples += std::ssize(block);
  }
  return samples / source.format().channels;
}

AudioSink append_to(std::vector<float>& samples) {
  return
      [&samples](std::span<const float> block) { samples.insert(samples.end(), block.begin(), block.end()); };
}

}  // namespace earshot
