#pragma once

#include "earshot/core/stft.hpp"
#include "enhance/denoiser_features.hpp"
#include "enhance/model.hpp"
#include "enhance/pitch_tracker.hpp"

namespace earshot::enhance {

/// What goes into the network for one frame, and what comes out.
struct GuideFrame {
  Bands::Values power;
  Bands::Values levels;
  Bands::Values snrs;
  Bands::Values log_snr;
  Eigen::Array<float, kSpeechColumn + 1, 1> voice;

  [[nodiscard]] Pitch pitch() const;
  [[nodiscard]] float speech_probability() const;
};

/// Runs the network on a stream, for the inputs of the amplitude estimator. Its three steps share no state.
class NeuralGuide {
 public:
  /// Taking this many frames at once saves passes over the weights.
  static constexpr int kFramesTogether = nn::kMaxStreamSteps;

  NeuralGuide(Model model, AudioFormat format, StftShape shape);

  void describe(Spectrum spectrum, GuideFrame& frame);
  void run(std::span<GuideFrame> frames);
  /// The share of each bin's power that is speech. Valid until the next call.
  const Eigen::ArrayXf& speech_share(const GuideFrame& frame);
  void reset();

 private:
  Model model_;
  Bands bands_;
  Eigen::ArrayXf powers_;
  DenoiserFeatures features_;
  Model::Impl::Network::States states_;
  nn::TensorPool pool_;
  Eigen::ArrayXf shares_;
};

}  // namespace earshot::enhance
