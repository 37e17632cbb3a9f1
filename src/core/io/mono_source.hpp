#pragma once

#include "core/dsp/downmix.hpp"
#include "earshot/core/audio_source.hpp"
#include "earshot/core/resample.hpp"

namespace earshot {

/// The rest of a source, as its `Downmix` at another rate.
class MonoSource final : public AudioSource {
 public:
  /// `at_end` gets the original's number of frames, before the last samples are given out.
  MonoSource(AudioSource& original, int rate_hz, std::function<void(std::int64_t)> at_end = {});

  [[nodiscard]] AudioFormat format() const override { return {rate_hz_, 1}; }
  [[nodiscard]] std::optional<std::int64_t> frames() const override { return scaled(original_.frames()); }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return scaled(original_.expected_frames());
  }
  [[nodiscard]] bool is_live() const override { return original_.is_live(); }
  std::span<float> read(std::span<float> buffer) override;
  void rewind() override;

 private:
  [[nodiscard]] std::optional<std::int64_t> scaled(std::optional<std::int64_t> frames) const;

  AudioSource& original_;
  int rate_hz_;
  std::function<void(std::int64_t)> at_end_;
  Downmix downmix_;
  Resampler resampler_;
  std::vector<float> block_;
  std::span<const float> ready_;
  std::int64_t frames_read_ = 0;
  bool has_ended_ = false;
};

}  // namespace earshot
