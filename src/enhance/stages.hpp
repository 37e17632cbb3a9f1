#pragma once

#include "earshot/enhance/enhancer.hpp"
#include "enhance/channel_link.hpp"
#include "enhance/gain_floor.hpp"
#include "enhance/sidechain.hpp"
#include "enhance/wpe.hpp"

namespace earshot::enhance {

/// Some hops of a stream, on their way through the stages.
struct Batch {
  std::size_t hops = 0;        ///< That are in use.
  std::vector<float> samples;  ///< Interleaved: first the input, and in the end the result.
  Eigen::ArrayXXcf spectra;
  std::vector<HopEstimates> estimates;  ///< Of each sidechain.

  /// The network's, in the channel where it is highest.
  [[nodiscard]] float speech_probability(std::size_t hop) const;
  [[nodiscard]] std::size_t bytes() const;
};

/// The enhancer, as three stages that each take the batches in order. They share no state, so they may run on
/// different threads. None allocates, unless the network looks ahead.
class Stages {
 public:
  Stages(AudioFormat format, const Options& options);

  [[nodiscard]] Batch make_batch(std::size_t max_hops) const;

  void analyze(Batch& batch);
  /// Finds the pitch, and with the network the speech.
  void estimate(Batch& batch);
  /// The result is `delay_frames()` late.
  void synthesize(Batch& batch);

  /// Not for stages that look ahead.
  void reset();
  void set_max_attenuation_db(double decibels) { floor_.set(decibels); }

  [[nodiscard]] bool is_neural() const { return sidechains_.front().is_neural(); }
  [[nodiscard]] bool looks_ahead() const { return waiting_.cols() > 0; }
  [[nodiscard]] int hop_frames() const { return shape_.hop; }
  [[nodiscard]] std::size_t hop_samples() const { return static_cast<std::size_t>(shape_.hop) * channels_; }
  [[nodiscard]] int delay_frames() const {
    return shape_.delay() + look_ahead_frames_ + static_cast<int>(waiting_.cols()) * shape_.hop;
  }

 private:
  [[nodiscard]] std::span<float> samples_of(Batch& batch, std::size_t hop) const;
  void scale(Spectrum spectrum, float floor);
  void turn(Spectrum spectrum, float floor);

  int channels_;
  StftShape shape_;
  GainFloor floor_;
  std::vector<Sidechain> sidechains_;  ///< One for each channel, or one for all.
  int look_ahead_frames_;
  std::vector<float> delayed_;
  StftAnalyzer analyzer_;
  std::optional<Wpe> wpe_;
  Eigen::ArrayXXcf waiting_;  ///< A ring of the spectra whose future the network has yet to see.
  Eigen::Index oldest_ = 0;
  Eigen::ArrayXXf gains_;         ///< A column for each sidechain.
  Eigen::ArrayXXf phase_shifts_;  ///< The same for the first bins, or for none.
  Eigen::ArrayXXf cosines_;
  Eigen::ArrayXXf sines_;
  std::optional<ChannelLink> link_;
  StftSynthesizer synthesizer_;
  std::vector<std::complex<float>> silence_;  ///< A frame of it.
};

}  // namespace earshot::enhance
