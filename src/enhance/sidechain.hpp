#pragma once

#include "earshot/enhance/enhancer.hpp"
#include "enhance/neural_estimator.hpp"
#include "enhance/suppressor.hpp"

namespace earshot::enhance {

/// What a sidechain learns of each hop of a batch, from one step for the next.
struct HopEstimates {
  std::vector<Pitch> pitches;
  std::vector<NetworkFrame> frames;
};

/// Finds one set of gains for one channel of a stream, or for all from the sum of their powers. Its three
/// steps share no state, and none allocates unless it looks ahead.
class Sidechain {
 public:
  /// Without a `channel`, it hears all.
  Sidechain(AudioFormat format, std::optional<int> channel, StftShape shape, const Options& options);

  [[nodiscard]] HopEstimates make_estimates(std::size_t max_hops) const;

  // All three take the whole stream's channels.
  void describe(Spectrum spectrum, HopEstimates& estimates, std::size_t hop);
  /// Finds the pitch, and with the network the speech, in the first hops of a batch.
  void estimate(std::span<const float> interleaved, HopEstimates& estimates);
  /// From 0 to 1. The spectrum is `delay_hops()` older than those that were described for this hop.
  void find_gains(Spectrum spectrum, const HopEstimates& estimates, std::size_t hop,
                  Eigen::Ref<Eigen::ArrayXf> gains);
  /// The angle by which to turn each bin, if `corrects_phase()`. Valid until the next call of either.
  const Eigen::ArrayXf& phase_shifts(const HopEstimates& estimates, std::size_t hop);
  void reset();

  [[nodiscard]] bool is_neural() const { return estimator_.has_value(); }
  [[nodiscard]] bool corrects_phase() const {
    return estimator_ && estimator_->corrects_phase() && !phase_blind_;
  }
  [[nodiscard]] int delay_hops() const { return estimator_ ? estimator_->delay_hops() : 0; }
  /// The pitch's long frame gets the newest hop and the short frame an older one, so that their middles meet.
  [[nodiscard]] int look_ahead_frames() const;

 private:
  [[nodiscard]] Spectrum own_part(Spectrum spectrum) const;
  std::span<const float> own_part(std::span<const float> hop);

  std::size_t stream_channels_;
  std::size_t first_channel_;
  AudioFormat own_format_;
  StftShape shape_;
  bool phase_blind_;
  std::optional<PitchTracker> pitch_tracker_;
  std::vector<float> own_hop_;
  std::optional<NeuralEstimator> estimator_;
  Suppressor suppressor_;
};

}  // namespace earshot::enhance
