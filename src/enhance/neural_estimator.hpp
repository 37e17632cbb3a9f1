#pragma once

#include "earshot/core/stft.hpp"
#include "enhance/denoiser_features.hpp"
#include "enhance/look_ahead.hpp"

namespace earshot::enhance {

/// Runs the networks on a stream, for the inputs of the amplitude estimator. Its three steps share no state.
class NeuralEstimator {
 public:
  /// Taking this many frames at once saves passes over the weights.
  static constexpr int kFramesTogether = nn::kMaxStreamSteps;

  NeuralEstimator(AudioFormat format, StftShape shape, const Options& options);

  void describe(Spectrum spectrum, NetworkFrame& frame);
  /// Leaves the frames of `delay_hops()` earlier. It allocates only if there is such a delay.
  void run(std::span<NetworkFrame> frames);

  // These three have a value for each bin, and are valid until the next call of any.
  /// The share of the power that is speech.
  const Eigen::ArrayXf& speech_share(const NetworkFrame& frame);
  /// The gain that takes the late reverberation out, if `finds_dryness()`.
  const Eigen::ArrayXf& dry_gains(const NetworkFrame& frame);
  /// The angle from the noisy phase to the speech's, if `corrects_phase()`.
  const Eigen::ArrayXf& phase_shifts(const NetworkFrame& frame);

  /// Not for an estimator that looks ahead.
  void reset();

  [[nodiscard]] int delay_hops() const { return look_ahead_ ? look_ahead_->delay_hops() : 0; }
  [[nodiscard]] bool finds_dryness() const { return finds_dryness_; }
  [[nodiscard]] bool corrects_phase() const { return phase_features_.has_value(); }

 private:
  Model model_;
  bool finds_dryness_;
  Bands bands_;
  Eigen::ArrayXf powers_;
  DenoiserFeatures features_;
  std::optional<PhaseFeatures> phase_features_;
  Model::Impl::Network::States states_;
  nn::TensorPool pool_;
  std::optional<LookAhead> look_ahead_;
  Eigen::ArrayXf in_bins_;
};

}  // namespace earshot::enhance
