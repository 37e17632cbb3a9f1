#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "earshot/core/audio_file.hpp"

namespace earshot {

/// Reads files that were recorded together, such as one for each microphone, as one recording with all their
/// channels. They must have one rate and start at the same moment; one that ends early goes on as silence.
class MergedSource final : public AudioSource {
 public:
  explicit MergedSource(const std::vector<std::filesystem::path>& paths, const ReadOptions& options = {});

  [[nodiscard]] AudioFormat format() const override { return format_; }
  [[nodiscard]] std::optional<std::int64_t> frames() const override;
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return readers_.front()->expected_frames();
  }
  [[nodiscard]] bool is_live() const override { return readers_.front()->is_live(); }
  /// Of the first file.
  [[nodiscard]] Encoding encoding() const { return readers_.front()->encoding(); }
  std::span<float> read(std::span<float> buffer) override;
  void rewind() override;

 private:
  std::vector<std::unique_ptr<AudioReader>> readers_;
  AudioFormat format_{.channels = 0};
  std::vector<float> part_;
};

}  // namespace earshot
