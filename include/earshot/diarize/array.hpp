#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "earshot/core/geometry.hpp"

namespace earshot::diarize {

inline constexpr int kMaxMicrophones = 32;
inline constexpr double kMaxApertureM = 3;

/// Where the microphones of a recording are.
class MicrophoneArray {
 public:
  /// One entry a channel; empty for a channel that is no microphone. Throws unless there are 2 to
  /// `kMaxMicrophones`, at different places within `kMaxApertureM` of each other.
  explicit MicrophoneArray(const std::vector<std::optional<Position>>& channels);

  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] const std::vector<Position>& microphones() const { return microphones_; }
  /// The channel of each microphone, from 0.
  [[nodiscard]] const std::vector<int>& microphone_channels() const { return microphone_channels_; }

  /// If the microphones lie on a line, its azimuth, from 0 up to 180. Such an array cannot tell a direction
  /// from its mirror image in the line, and reports the one up to 180° counter-clockwise of it.
  [[nodiscard]] std::optional<double> line_azimuth_deg() const { return line_azimuth_deg_; }

 private:
  int channels_;
  std::vector<Position> microphones_;
  std::vector<int> microphone_channels_;
  std::optional<double> line_azimuth_deg_;
};

/// Reads a text file with a line for each channel: `x y z` in metres, or `-` for a channel that is no
/// microphone.
MicrophoneArray read_array(const std::filesystem::path& path);

/// Common devices, by names such as "respeaker-usb".
std::map<std::string, MicrophoneArray> array_presets();

/// The array in the file `name`, or else the preset. Throws the presets' names if it is neither.
MicrophoneArray array_named(const std::string& name);

}  // namespace earshot::diarize
