#pragma once

#include <Eigen/Core>

namespace earshot::enhance {

/// Gerkmann and Hendriks, "Unbiased MMSE-based noise power estimation with low complexity and low tracking
/// delay".
class NoiseTracker {
 public:
  NoiseTracker(int bins, double hop_s, double frame_s);

  /// Takes a frame's powers and returns the noise's, which are above zero.
  const Eigen::ArrayXf& update(const Eigen::ArrayXf& power);
  void reset();

 private:
  void start(const Eigen::ArrayXf& power);

  float noise_memory_;
  float presence_memory_;
  int filling_frames_;
  int starting_frames_;
  int frames_ = 0;
  Eigen::ArrayXf noise_;

  Eigen::ArrayXf smoothed_presence_;
};

}  // namespace earshot::enhance
