#pragma once

#include <Eigen/Core>
#include <vector>

#include "earshot/core/audio.hpp"
#include "earshot/core/stft.hpp"

namespace earshot::enhance {

/// Dereverberation by weighted prediction error (WPE), made causal.
///
/// Each bin up to 8 kHz loses what the earlier frames of all channels predict of it. The filter is the
/// weighted least-squares fit to the last seconds, and is used only while it has been predicting frames that
/// it had not seen. So dry speech passes, and a new room or seat takes some seconds. It allocates only on
/// construction.
class Wpe {
 public:
  Wpe(AudioFormat format, StftShape shape);

  /// Takes the next frame, and changes it.
  void dereverberate(Spectrum spectrum);
  void reset();

 private:
  /// Neighbouring bins are worked on together, as the lanes of a vector.
  static constexpr int kLanes = 16;
  using Lanes = Eigen::Array<std::complex<float>, kLanes, 1>;
  /// A column for each element of a vector or a matrix.
  using Elements = Eigen::Array<std::complex<float>, kLanes, Eigen::Dynamic>;

  struct Group {
    Elements history;      ///< A ring of frames, with each one's channels.
    Elements covariance;   ///< Of the stacked past: the lower triangle, by rows.
    Elements correlation;  ///< Of the stacked past with the present, channel after channel.
    Elements filter;       ///< Likewise.
    float benefit = 0;     ///< The recent mean of (|input|² − |error|²) / (|input|² + |error|²).
  };

  void stack_past(const Group& group);
  void learn(Group& group, const Eigen::Array<float, kLanes, 1>& variance);
  void factorize(const Elements& covariance);
  void solve(Group& group);

  Eigen::Index channels_;
  Eigen::Index bins_;
  Eigen::Index stride_;  ///< Frames from tap to tap, and from one that it learns from to the next.
  Eigen::Index taps_;
  Eigen::Index ring_frames_;
  std::vector<Group> groups_;
  float memory_;  ///< What the sums keep from one solution to the next.
  float benefit_rate_;
  Eigen::Index frame_ = 0;
  Elements past_;
  Elements present_;
  Elements factor_;  ///< Cholesky's, with its diagonal inverted.
};

}  // namespace earshot::enhance
