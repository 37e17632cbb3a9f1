#include "bindings/common/borrowed_source.hpp"

#include <algorithm>

namespace earshot::bindings {

BorrowedSource::BorrowedSource(const float* samples, std::size_t frames, AudioFormat format)
    : block_{.format = format.checked()}, samples_(samples, frames * format.channels) {}

std::span<float> BorrowedSource::read(std::span<float> buffer) {
  const std::size_t room = buffer.size() - buffer.size() % block_.format.channels;
  const auto next = samples_.subspan(position_, std::min(room, samples_.size() - position_));
  position_ += next.size();
  // Each block is checked after it is copied, so it does no harm if another thread writes to the samples.
  block_.samples.assign(next.begin(), next.end());
  return MemorySource(block_).read(buffer);
}

Audio room_for(const AudioSource& source, int channels) {
  Audio audio{.format = {source.format().sample_rate_hz, channels}};
  audio.samples.reserve(source.frames().value_or(0) * channels);
  return audio;
}

Audio read_all(AudioSource& source, const Progress& progress) {
  Audio audio = room_for(source, source.format().channels);
  drain(source, append_to(audio.samples), progress);
  return audio;
}

void write_all(const std::filesystem::path& path, AudioSource& source, const Progress& progress) {
  AudioWriter writer(path, source.format(), {}, source.frames());
  drain(source, [&](std::span<const float> block) { writer.write(block); }, progress);
  writer.commit();
}

}  // namespace earshot::bindings
