#pragma once

#include <algorithm>
#include <limits>
#include <utility>

#include "earshot/core/audio_source.hpp"

namespace earshot {

/// Aligns a delayed, padded output with its input: drops the first samples, and those past the end.
class TrimmedSink {
 public:
  TrimmedSink(AudioSink sink, std::int64_t delay_samples)
      : sink_(std::move(sink)), position_(-delay_samples) {}

  /// Sets the length of the output, before any sample past it has come.
  void end_at(std::int64_t samples) { end_ = samples; }
  [[nodiscard]] std::int64_t missing() const { return std::max<std::int64_t>(end_ - position_, 0); }

  void operator()(std::span<const float> block) {
    const std::int64_t first = std::max<std::int64_t>(position_, 0);
    const std::int64_t last = std::min(position_ + std::ssize(block), end_);
    if (first < last) sink_(block.subspan(first - position_, last - first));
    position_ += std::ssize(block);
  }

 private:
  AudioSink sink_;
  std::int64_t position_;
  std::int64_t end_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace earshot
