#pragma once

#include <mutex>

#include "diarize/dictionary/directions.hpp"
#include "diarize/dictionary/watson.hpp"

namespace earshot::diarize {

/// A dictionary's distributions, at some frequencies.
struct Classes {
  Eigen::ArrayXf frequencies_hz;
  Whitening whitening;
  std::vector<Watson> distributions;
};

/// The κ of a geometry's classes. Few microphones need a high one, or noise fits some direction too often.
/// A large array's beam is narrow even with a low one.
constexpr float plane_wave_concentration(Eigen::Index microphones) {
  return 7.5F + 0.9F * static_cast<float>(microphones);
}

class ObservationModel;

/// An observation model takes milliseconds to make, so the files of a batch share one while their rate is the
/// same.
struct LastObservationModel {
  std::mutex mutex;
  int sample_rate_hz = 0;
  std::shared_ptr<const ObservationModel> observation_model;
};

struct Dictionary::Impl {
  int channels = 0;
  std::vector<int> microphone_channels;
  std::optional<MicrophoneArray> array;
  Classes measured;  ///< If there is no array.
  /// Without these, each class is one speaker's place.
  std::optional<Directions> directions;
  std::vector<std::string> names;  ///< Of those speakers, if they are known.

  std::unique_ptr<LastObservationModel> last = std::make_unique<LastObservationModel>();

  /// Throws if the format's channels are not the dictionary's.
  void check(AudioFormat format) const;
  [[nodiscard]] Classes at(const Eigen::ArrayXf& frequencies_hz) const;
};

}  // namespace earshot::diarize
