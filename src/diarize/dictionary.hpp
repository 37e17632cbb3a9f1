#pragma once

#include "diarize/directions.hpp"
#include "diarize/watson.hpp"

namespace earshot::diarize {

/// A dictionary's distributions, at some frequencies.
struct Classes {
  Eigen::ArrayXf frequencies_hz;
  Whitening whitening;
  std::vector<Watson> distributions;
};

struct Dictionary::Impl {
  int channels = 0;
  std::vector<int> microphone_channels;
  std::optional<MicrophoneArray> array;
  Classes measured;  ///< If there is no array.
  /// Without these, each class is one speaker's place.
  std::optional<Directions> directions;
  std::vector<std::string> names;  ///< Of those speakers, if they are known.

  /// Throws if the format's channels are not the dictionary's.
  void check(AudioFormat format) const;
  [[nodiscard]] Classes at(const Eigen::ArrayXf& frequencies_hz) const;
};

}  // namespace earshot::diarize
