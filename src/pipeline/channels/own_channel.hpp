#pragma once

#include "pipeline/channels/bleed.hpp"

namespace earshot::pipeline {

/// One channel of a recording with the others' bleed taken out, at its rate, length and alignment: by a
/// linear filter, then a spectral gain on what that leaves. A frame that holds nothing but bleed is silenced.
class OwnChannel final : public AudioSource {
 public:
  /// How many times the expected bleed's energy must be left of a frame. A track keeps what may be its
  /// person's, while a detector takes any faint rest for speech.
  static constexpr float kGateForTracks = 0.3F;
  static constexpr float kGateForDetection = 1.5F;

  /// `own` counts within the channels of `bleed`. Both must outlive this, which starts from the start.
  OwnChannel(AudioSource& recording, const Bleed& bleed, std::size_t own, float gate);
  ~OwnChannel() override;

  [[nodiscard]] AudioFormat format() const override { return {recording_.format().sample_rate_hz, 1}; }
  [[nodiscard]] std::optional<std::int64_t> frames() const override { return recording_.frames(); }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return recording_.expected_frames();
  }
  std::span<float> read(std::span<float> buffer) override;
  void rewind() override;

 private:
  class Pass;

  AudioSource& recording_;
  const Bleed& bleed_;
  std::size_t own_;
  float gate_;
  std::unique_ptr<Pass> pass_;
};

}  // namespace earshot::pipeline
