#pragma once

#include "earshot/enhance/enhancer.hpp"
#include "enhance/neural_guide.hpp"
#include "enhance/suppressor.hpp"

namespace earshot::enhance {

/// One hop of a stream, on its way through the stages.
struct Hop {
  std::vector<float> samples;  ///< Interleaved.
  Eigen::ArrayXcf spectrum;
  std::optional<Pitch> pitch;
  Eigen::ArrayXf speech_share;  ///< This and the probability come from the network alone.
  float speech_probability = 0;
};

/// The enhancer, as three stages that each take the hops in order. They share no state, so they may run on
/// different threads. None allocates.
class Stages {
 public:
  Stages(AudioFormat format, const Options& options);

  [[nodiscard]] std::vector<Hop> make_hops(std::size_t count) const;

  /// Takes a hop's samples.
  void analyze(std::span<const float> samples, Hop& hop);
  /// Finds the pitch and the speech. The network takes many hops at once, which saves passes over its
  /// weights.
  void guide(std::span<Hop> hops);
  /// A hop of the result, `delay_frames()` late. Valid until the next call.
  std::span<const float> synthesize(Hop& hop);

  [[nodiscard]] bool is_neural() const { return guide_.has_value(); }
  [[nodiscard]] int hop_frames() const { return shape_.hop; }
  [[nodiscard]] std::size_t hop_samples() const { return static_cast<std::size_t>(shape_.hop) * channels_; }
  [[nodiscard]] int delay_frames() const { return shape_.delay() + look_ahead_frames_; }

 private:
  int channels_;
  StftShape shape_;
  bool phase_blind_;
  std::optional<PitchTracker> pitch_tracker_;
  std::optional<NeuralGuide> guide_;
  /// The pitch's long frame gets the newest hop and the short frame an older one, so that their middles meet.
  int look_ahead_frames_;
  std::vector<float> delayed_;
  StftAnalyzer analyzer_;
  Suppressor suppressor_;
  StftSynthesizer synthesizer_;
};

}  // namespace earshot::enhance
