#pragma once

#include "train/data/augmentation.hpp"
#include "train/data/spectrogram.hpp"

namespace earshot::train {

/// The noises of the denoiser's examples, at their full band: recorded, built from short clips, synthetic,
/// babble and music.
class NoiseSources {
 public:
  /// All three must outlive this. Without `noises` it has only the other kinds.
  NoiseSources(const Augmentation& augmentation, std::span<const Recording> noises,
               std::span<const Recording> music);

  /// One noise through `response` and an equaliser of its own, at any level. It may start or stop suddenly.
  Spectrogram draw(Eigen::Index frames, const Eigen::ArrayXf& response, Random& random) const;

 private:
  struct Sound {
    Samples samples;
    int hop;
  };

  Sound draw_sound(std::size_t frames, bool has_treble, Random& random) const;
  Sound scatter_clips(std::size_t frames, double speed, Random& random) const;

  const Augmentation* augmentation_;
  std::span<const Recording> noises_;
  std::span<const Recording> music_;
  std::vector<double> weight_up_to_;  ///< Of each noise and those before it.
  std::vector<const Recording*> clips_;
};

}  // namespace earshot::train
