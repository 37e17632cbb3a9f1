#pragma once

#include "diarize/dictionary.hpp"

namespace earshot::diarize {

/// From spectra to the likelihoods that both methods start from. Each result is valid until the next call.
class Observer {
 public:
  Observer(AudioFormat format, const Dictionary::Impl& dictionary, const std::vector<int>& bins)
      : Observer(BinPicker(format.channels, dictionary.microphone_channels, bins),
                 dictionary.at(frequencies_hz(bins, format.sample_rate_hz))) {
    dictionary.check(format);
  }

  const Features& features(Spectrum spectrum) { return extractor_(picker_(spectrum)); }
  /// Of each bin of the last spectrum.
  [[nodiscard]] const Eigen::RowVectorXf& power() const { return extractor_.power(); }

  const Likelihoods& likelihoods(const Features& features) {
    table_.evaluate(features, likelihoods_);
    return likelihoods_;
  }
  const Likelihoods& likelihoods(Spectrum spectrum) { return likelihoods(features(spectrum)); }

 private:
  Observer(BinPicker picker, const Classes& classes)
      : picker_(std::move(picker)), extractor_(classes.whitening), table_(classes.distributions) {}

  BinPicker picker_;
  FeatureExtractor extractor_;
  WatsonTable table_;
  Likelihoods likelihoods_;
};

}  // namespace earshot::diarize
