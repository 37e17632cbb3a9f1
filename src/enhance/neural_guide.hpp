#pragma once

#include "earshot/core/stft.hpp"
#include "enhance/denoiser_features.hpp"
#include "enhance/model.hpp"
#include "enhance/pitch_tracker.hpp"

namespace earshot::enhance {

/// Runs the network on a stream, a few frames at a time, for the inputs of the amplitude estimator.
class NeuralGuide {
 public:
  static constexpr int kMaxFrames = nn::kMaxStreamSteps;

  NeuralGuide(Model model, AudioFormat format, StftShape shape);

  /// Takes the next frame, up to `kMaxFrames` between runs.
  void push(Spectrum spectrum);
  void run();

  // Of a frame of the last run:
  /// The share of each bin's power that is speech.
  const Eigen::ArrayXf& speech_share(int frame);
  [[nodiscard]] Pitch pitch(int frame) const;
  [[nodiscard]] float speech_probability(int frame) const;

 private:
  using Network = DenoiserNetwork<nn::Coarse<nn::StreamBackend>>;

  Model model_;
  Bands bands_;
  DenoiserFeatures features_;
  Network::States states_;
  Eigen::ArrayXf bins_;
  int frames_ = 0;
  Network::Tensor powers_;
  Network::Tensor levels_;
  Network::Tensor snrs_;
  Network::Output output_;
};

}  // namespace earshot::enhance
