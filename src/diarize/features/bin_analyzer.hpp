#pragma once

#include "diarize/features/features.hpp"
#include "diarize/features/frames.hpp"

namespace earshot::diarize {

/// The frames of diarization.
StftShape stft_for(int sample_rate_hz);
double hop_s_for(int sample_rate_hz);
/// Frames overlap by half, so every second one tells nearly as much as all.
inline constexpr int kDisjointStride = 2;

/// Consecutive bins of a transform. One that is shorter than the frame samples its spectrum more coarsely.
struct Bins {
  int transform_size = 0;
  int first = 0;
  int count = 0;

  static Bins all(StftShape shape) { return {shape.size, 0, shape.bins()}; }
  /// Those that diarization looks at: where speech is strong and an array has some direction.
  static Bins informative(int sample_rate_hz);

  [[nodiscard]] Eigen::ArrayXf frequencies_hz(int sample_rate_hz) const;
};

/// Finds the microphones' vectors at some bins. Threads may share it.
class BinAnalyzer {
 public:
  BinAnalyzer(StftShape shape, int channels, std::vector<int> microphone_channels, Bins bins);

  /// For the frames whose numbers are multiples of `stride`.
  std::vector<Features> operator()(const Frames& frames, std::int64_t stride = 1) const;

  [[nodiscard]] Eigen::Index microphones() const { return std::ssize(microphone_channels_); }
  [[nodiscard]] Eigen::Index bins() const { return bins_.count; }

 private:
  std::vector<int> microphone_channels_;
  Bins bins_;
  std::vector<float> window_;  ///< Interleaved, like a frame.
};

}  // namespace earshot::diarize
