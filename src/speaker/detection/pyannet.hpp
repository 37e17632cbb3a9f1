#pragma once

#include <string_view>
#include <vector>

#include "nn/lstm.hpp"
#include "nn/pinned_weights.hpp"

namespace earshot::speaker {

/// The network of pyannote's segmentation-3.0: SincNet, four bidirectional LSTM layers and a classifier.
/// Plaquet and Bredin, "Powerset multi-class cross entropy loss for neural speaker diarization".
class PyanNet {
 public:
  /// Frame n hears `kFrameSamples` from sample n · `kHopSamples` on.
  static constexpr int kFrameSamples = 991;
  static constexpr int kHopSamples = 270;
  /// The powerset of three local speakers: nobody, A, B, C, A and B, A and C, B and C.
  static constexpr int kClasses = 7;

  explicit PyanNet(const nn::PinnedWeights& weights);

  /// For each of some equally long windows of 16 kHz audio, of `kFrameSamples` or more: a row of the classes'
  /// probabilities for each frame.
  [[nodiscard]] std::vector<Matrix> operator()(std::span<const std::span<const float>> windows) const;

 private:
  [[nodiscard]] Matrix sinc_net(std::span<const float> window) const;

  nn::PackedLinear filters_;
  std::vector<nn::PackedLinear> convolutions_;
  std::vector<Matrix> norms_;  ///< A row of gains, and one of biases.
  std::vector<nn::BidirectionalLstm> lstms_;
  std::vector<nn::PackedLinear> classifier_;
};

/// The compiled-in network, or null in a build without it.
const PyanNet* built_in_pyannet();

}  // namespace earshot::speaker
