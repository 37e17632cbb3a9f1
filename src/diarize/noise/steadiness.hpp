#pragma once

#include <Eigen/Core>

namespace earshot::diarize {

/// Tells for how long the level has held still, as a machine's does and a talker's does not.
class Steadiness {
 public:
  /// Steady for this long is no speech.
  static constexpr double kMachineS = 0.5;

  explicit Steadiness(double frame_s) : frame_s_(frame_s) {}

  /// Takes the next frame's powers, and returns the seconds.
  double push(const Eigen::RowVectorXf& power) {
    // The typical bin's level, and the level of all, in which a faint voice's few loud bins show.
    const Eigen::Array2f level(power.array().log().mean(), std::log(power.sum()));
    level_ = level[1];
    lowest_ = lowest_.min(level);
    highest_ = highest_.max(level);
    if ((highest_ - lowest_ < Eigen::Array2f(kTypicalRange, kTotalRange)).all()) return seconds_ += frame_s_;
    lowest_ = highest_ = level;
    return seconds_ = 0;
  }

  /// The logarithm of the last frame's power.
  [[nodiscard]] float level() const { return level_; }

 private:
  static constexpr float kTypicalRange = 0.5F;  // 2.2 dB
  static constexpr float kTotalRange = 1.2F;    // 5.2 dB

  double frame_s_;
  double seconds_ = 0;
  float level_ = 0;
  Eigen::Array2f lowest_ = Eigen::Array2f::Zero();
  Eigen::Array2f highest_ = Eigen::Array2f::Constant(kTotalRange);
};

}  // namespace earshot::diarize
