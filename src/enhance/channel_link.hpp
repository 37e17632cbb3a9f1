#pragma once

#include <Eigen/Core>
#include <vector>

#include "earshot/core/audio.hpp"
#include "earshot/core/stft.hpp"

namespace earshot::enhance {

/// Finds the channels that carry one scene, from the frames so far, and gives them the same gains.
///
/// Two channels carry one scene if they have the same speech at about the same level. Only magnitudes are
/// compared, so polarity, a short delay and reverberation matter little. Frames count by how much speech they
/// hold, so a pause keeps the decision.
class ChannelLink {
 public:
  ChannelLink(AudioFormat format, StftShape shape);

  /// Takes the next frame and each channel's own gains, a column each. Replaces those of linked channels.
  void share(Spectrum spectrum, Eigen::ArrayXXf& gains);
  /// Replaces the values of the channels that `share` linked, for the first bins of the same frame.
  void share_too(Eigen::ArrayXXf& values);
  void reset();

 private:
  struct Pair {
    int first;
    int second;
    float alike_s = 0;  ///< The part of `speech_s` that both channels had.
    float speech_s = 0;
    bool linked = false;
  };

  void measure(Spectrum spectrum, const Eigen::ArrayXXf& gains);
  void decide(Pair& pair, float loudest) const;
  void find_scenes();
  void share_within(int scene, Eigen::ArrayXXf& gains);

  float hop_s_;
  Eigen::Index first_bin_;
  std::vector<Pair> pairs_;
  std::vector<int> scenes_;  ///< For each channel, the first that is linked to it, through others too.
  Eigen::ArrayXXf powers_;
  Eigen::ArrayXXf speech_;  ///< Magnitudes, in the band that is compared.
  Eigen::ArrayXf band_powers_;
  Eigen::ArrayXf speech_powers_;
  Eigen::ArrayXf scene_power_;
  Eigen::ArrayXf scene_gains_;
};

}  // namespace earshot::enhance
