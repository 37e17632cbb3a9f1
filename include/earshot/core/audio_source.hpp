#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "earshot/core/audio.hpp"

namespace earshot {

/// Takes interleaved samples, which are valid only during the call.
using AudioSink = std::function<void(std::span<const float>)>;

/// Takes the next samples of the mono track of `speakers_of(timeline)[speaker]`.
using TrackSink = std::function<void(std::size_t speaker, std::span<const float> samples)>;

/// Is told the share of a long call that is done, from 0 to 1, and returns false to cancel it.
using Progress = std::function<bool(double)>;

/// Audio that is read a block at a time.
class AudioSource {
 public:
  AudioSource() = default;
  AudioSource(const AudioSource&) = delete;
  AudioSource& operator=(const AudioSource&) = delete;
  virtual ~AudioSource() = default;

  [[nodiscard]] virtual AudioFormat format() const = 0;
  /// The length in frames, where it is known in advance.
  [[nodiscard]] virtual std::optional<std::int64_t> frames() const = 0;
  /// About the length, for showing progress.
  [[nodiscard]] virtual std::optional<std::int64_t> expected_frames() const { return frames(); }
  /// Whether the audio may arrive only as fast as it is recorded, so that it is best read in small blocks.
  [[nodiscard]] virtual bool is_live() const { return false; }
  /// Fills the start of `buffer` with whole interleaved frames and returns that part: empty at the end.
  virtual std::span<float> read(std::span<float> buffer) = 0;
  /// Starts again from the first frame.
  virtual void rewind() = 0;
};

/// Reads an `Audio`, which must outlive it.
class MemorySource final : public AudioSource {
 public:
  /// Throws if the format is out of range or a sample is not finite.
  explicit MemorySource(const Audio& audio);
  explicit MemorySource(Audio&&) = delete;

  [[nodiscard]] AudioFormat format() const override { return audio_->format; }
  [[nodiscard]] std::optional<std::int64_t> frames() const override { return audio_->frames(); }
  std::span<float> read(std::span<float> buffer) override;
  void rewind() override { position_ = 0; }

 private:
  const Audio* audio_;
  std::size_t position_ = 0;
};

/// Passes the rest of `source` to `sink` in blocks of 250 ms, or 10 ms if it is live. Returns the number of
/// frames.
std::int64_t drain(AudioSource& source, const AudioSink& sink, const Progress& progress = {});

/// A sink that appends to `samples`, which must outlive it.
AudioSink append_to(std::vector<float>& samples);

}  // namespace earshot
