#pragma once

#include "core/arrays.hpp"
#include "earshot/core/audio_source.hpp"
#include "earshot/core/stft.hpp"

namespace earshot::pipeline {

/// How each person's channel is heard in each other one: crosstalk between microphones, or a line's echo.
class Bleed {
 public:
  /// The bleed of a frame is predicted from this one and some before it, each half a frame earlier.
  static constexpr int kTaps = 4;

  /// From one of the channels into another. Each has a row for each bin.
  struct Path {
    Eigen::ArrayXXcf filter;  ///< A column for each tap. It stops at 8 kHz.
    Eigen::ArrayXf power;     ///< Against that of its source.
    Eigen::ArrayXf residual;  ///< The part of that which the filter leaves.
  };

  /// Learns it for these channels, by weighted least squares over the frames that each leads, in one pass.
  Bleed(AudioSource& recording, std::vector<int> channels, const Progress& progress);

  [[nodiscard]] StftShape shape() const { return shape_; }
  [[nodiscard]] const std::vector<int>& channels() const { return channels_; }
  /// Both count within `channels()`.
  [[nodiscard]] const Path& path(std::size_t from, std::size_t into) const {
    return paths_[from * channels_.size() + into];
  }

 private:
  StftShape shape_;
  std::vector<int> channels_;
  std::vector<Path> paths_;
};

/// The last frames of some channels: a column for each.
class FrameHistory {
 public:
  FrameHistory(Eigen::Index bins, Eigen::Index channels)
      : frames_(2 * Bleed::kTaps - 1, Eigen::ArrayXXcf::Zero(bins, channels)) {}

  void push(Eigen::ArrayXXcf frame) {
    std::shift_right(frames_.begin(), frames_.end(), 1);
    frames_.front() = std::move(frame);
  }
  const Eigen::ArrayXXcf& operator[](std::size_t tap) const { return frames_[2 * tap]; }

 private:
  std::vector<Eigen::ArrayXXcf> frames_;
};

/// A column for each of `channels`.
inline Eigen::ArrayXXcf columns_of(Spectrum spectrum, Eigen::Index bins, const std::vector<int>& channels) {
  return as_array(spectrum).reshaped(bins, std::ssize(spectrum) / bins)(Eigen::all, channels);
}

}  // namespace earshot::pipeline
