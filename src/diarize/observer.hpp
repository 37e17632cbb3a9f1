#pragma once

#include "diarize/dictionary.hpp"

namespace earshot::diarize {

/// From spectra to the likelihoods that both methods start from. Each result is valid until the next call.
class Observer {
 public:
  Observer(AudioFormat format, const MicrophoneArray& array, std::vector<int> bins)
      : extractor_(format, array, std::move(bins)), dictionary_(extractor_, Directions(array)) {}

  const Features& features(Spectrum spectrum) { return extractor_(spectrum); }

  const Likelihoods& likelihoods(const Features& features) {
    dictionary_.evaluate(features, likelihoods_);
    return likelihoods_;
  }
  const Likelihoods& likelihoods(Spectrum spectrum) { return likelihoods(features(spectrum)); }

 private:
  FeatureExtractor extractor_;
  Dictionary dictionary_;
  Likelihoods likelihoods_;
};

}  // namespace earshot::diarize
