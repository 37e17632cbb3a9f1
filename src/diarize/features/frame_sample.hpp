#pragma once

#include "diarize/features/features.hpp"

namespace earshot::diarize {

/// Frames spread evenly over a recording of any length.
class FrameSample {
 public:
  void add(const Observation& frame) {
    if (seen_++ % stride_ != 0) return;
    frames_.push_back(frame);
    if (std::ssize(frames_) < kMaxFrames) return;
    for (std::size_t i = 1; i < kMaxFrames / 2; ++i) std::swap(frames_[i], frames_[2 * i]);
    frames_.resize(kMaxFrames / 2);
    stride_ *= 2;
  }

  [[nodiscard]] const std::vector<Observation>& frames() const { return frames_; }

 private:
  static constexpr std::int64_t kMaxFrames = 1600;

  std::vector<Observation> frames_;
  std::int64_t seen_ = 0;
  std::int64_t stride_ = 1;
};

}  // namespace earshot::diarize
