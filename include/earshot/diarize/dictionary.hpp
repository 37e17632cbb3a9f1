#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <variant>

#include "earshot/core/audio_source.hpp"
#include "earshot/diarize/array.hpp"

namespace earshot::diarize {

inline constexpr int kMaxSpeakers = 16;
inline constexpr int kMaxCalibratedDirections = 120;

/// What sound from each place looks like to an array: the probabilistic spatial dictionary of Ito et al.
/// It is immutable; copies share their data, between threads too.
class Dictionary {
 public:
  /// From geometry: plane waves from all around.
  Dictionary(const MicrophoneArray&
                 array);  // NOLINT(google-explicit-constructor): an array serves wherever a dictionary does

  /// Throws the cause unless the file is from `write`.
  static Dictionary read(const std::filesystem::path& path);
  /// Saves a calibrated or learned dictionary.
  void write(const std::filesystem::path& path) const;

  [[nodiscard]] int channels() const;
  /// Those that it listens to, counted from 0.
  [[nodiscard]] const std::vector<int>& microphone_channels() const;
  /// The geometry, if the dictionary was made from one.
  [[nodiscard]] const std::optional<MicrophoneArray>& array() const;
  /// How many speakers' places it holds; 0 if it holds directions, among which seats are found.
  [[nodiscard]] int places() const;

  struct Impl;
  explicit Dictionary(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
  [[nodiscard]] const Impl& impl() const { return *impl_; }

 private:
  std::shared_ptr<const Impl> impl_;
};

struct LearningOptions {
  std::optional<int>
      speakers;     ///< How many places to find. By default those that are clear, which may be none.
  int threads = 1;  ///< The result does not depend on it.
};

/// Learns the speakers' places from the recording itself, with no geometry. It reads the recording twice, in
/// bounded memory.
Dictionary learn_dictionary(AudioSource& recording, const LearningOptions& options = {},
                            const Progress& progress = {});

/// A recording of one talker who stays in one place. 10 s are enough.
struct CalibrationRecording {
  std::variant<double, std::string> label;  ///< The azimuth in degrees, or the person's name.
  std::function<std::unique_ptr<AudioSource>()> open;
  std::string description;  ///< For messages, such as the file's name.
};

/// Fits centroids and concentrations by maximum likelihood. The labels must be all azimuths or all names;
/// recordings of one label are pooled. `channels` counts from 0, and by default holds all that carry sound.
Dictionary calibrate(const std::vector<CalibrationRecording>& recordings, std::vector<int> channels = {});

}  // namespace earshot::diarize
