#pragma once

#include "earshot/core/audio_file.hpp"

namespace earshot::bindings {

/// Reads interleaved samples where the caller keeps them. They must outlive it.
class BorrowedSource final : public AudioSource {
 public:
  /// Throws if the format is out of range. `read` throws at a sample that is not finite.
  BorrowedSource(const float* samples, std::size_t frames, AudioFormat format);

  [[nodiscard]] AudioFormat format() const override { return block_.format; }
  [[nodiscard]] std::optional<std::int64_t> frames() const override {
    return std::ssize(samples_) / block_.format.channels;
  }
  std::span<float> read(std::span<float> buffer) override;
  void rewind() override { position_ = 0; }

 private:
  Audio block_;
  std::span<const float> samples_;
  std::size_t position_ = 0;
};

/// An empty recording with room for `channels` of the length of `source`, if that is known.
Audio room_for(const AudioSource& source, int channels);

/// The rest of `source`.
Audio read_all(AudioSource& source, const Progress& progress = {});

/// Writes the rest of `source` to a file.
void write_all(const std::filesystem::path& path, AudioSource& source, const Progress& progress = {});

}  // namespace earshot::bindings
