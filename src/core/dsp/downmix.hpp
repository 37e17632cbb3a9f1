#pragma once

#include <vector>

#include "core/arrays.hpp"
#include "earshot/core/audio.hpp"

namespace earshot {

/// The mean of a stream's channels. A channel that would cancel the others, as a miswired one does, is turned
/// over for as long as it would.
class Downmix {
 public:
  explicit Downmix(AudioFormat format);

  /// Takes whole interleaved frames. The result is valid until the next call, and while they are.
  std::span<const float> operator()(std::span<const float> interleaved);

 private:
  [[nodiscard]] Eigen::VectorXf polarities() const;
  void mix(std::span<const float> interleaved, std::span<float> mono);

  AudioFormat format_;
  Eigen::MatrixXf covariance_;  ///< Of about the last second.
  Eigen::VectorXf signs_;
  std::vector<float> mono_;
};

}  // namespace earshot
