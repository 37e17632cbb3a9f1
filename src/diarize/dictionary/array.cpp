#include "earshot/diarize/array.hpp"

#include <cmath>
#include <numbers>
#include <span>
#include <tuple>

#include "core/io/file_errors.hpp"
#include "core/text/text.hpp"
#include "core/text/text_file.hpp"

namespace earshot::embedded {
std::string_view arrays();
}

namespace earshot::diarize {
namespace {

constexpr double kMinSpacingM = 0.002;

/// Seen from above, since only azimuths are reported.
std::optional<double> line_through(const std::vector<Position>& microphones) {
  Position from;
  Position along;
  for (const Position& first : microphones) {
    for (const Position& second : microphones) {
      const Position step{second.x - first.x, second.y - first.y, 0};
      if (distance({}, step) > distance({}, along)) std::tie(from, along) = std::pair(first, step);
    }
  }
  const double length_m = distance({}, along);
  if (length_m < kMinSpacingM)
    fail("the microphones are above one another, so they cannot tell azimuths apart");
  for (const Position& microphone : microphones) {
    const double off_line_m =
        ((microphone.x - from.x) * along.y - (microphone.y - from.y) * along.x) / length_m;
    if (std::abs(off_line_m) > 0.02 * length_m) return {};
  }
  return std::fmod(std::atan2(along.y, along.x) * 180 / std::numbers::pi + 360, 180);
}

std::optional<Position> parse_channel(std::string_view text, std::string_view place) {
  const std::vector<std::string_view> words = split(text, " \t,;");
  if (words.size() == 1 && words[0] == "-") return {};
  if (words.size() != 3)
    fail(place, ": expected x y z in metres with decimal points, or - for a channel that is no microphone");
  return Position{parse_number(words[0], place), parse_number(words[1], place),
                  parse_number(words[2], place)};
}

}  // namespace

MicrophoneArray::MicrophoneArray(const std::vector<std::optional<Position>>& channels)
    : channels_(static_cast<int>(channels.size())) {
  for (int channel = 0; channel < channels_; ++channel) {
    if (const std::optional<Position>& position = channels[channel]) {
      microphones_.push_back(*position);
      microphone_channels_.push_back(channel);
    }
  }
  in_range("the number of microphones", std::ssize(microphones_), 2, kMaxMicrophones);
  for (std::size_t second = 1; second < microphones_.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const double apart_m = distance(microphones_[first], microphones_[second]);
      if (apart_m >= kMinSpacingM && apart_m <= kMaxApertureM) continue;
      fail("the microphones of channels ", microphone_channels_[first] + 1, " and ",
           microphone_channels_[second] + 1, " are ", apart_m, " m apart; it must be from ", kMinSpacingM,
           " to ", kMaxApertureM,
           apart_m > kMaxApertureM ? ". Give positions in metres, not centimetres or millimetres" : "");
    }
  }
  line_azimuth_deg_ = line_through(microphones_);
}

MicrophoneArray read_array(const std::filesystem::path& path) {
  std::vector<std::optional<Position>> channels;
  for (const TextLine& line : read_lines(path))
    channels.push_back(parse_channel(std::string_view(line.text).substr(0, line.text.find('#')), line.place));
  return naming(path, [&] { return MicrophoneArray(channels); });
}

std::map<std::string, MicrophoneArray> array_presets() {
  std::map<std::string, MicrophoneArray> presets;
  for (const std::string_view line : split(embedded::arrays(), "\n")) {
    if (line.starts_with('#')) continue;
    const std::vector<std::string_view> fields = split(line, "|");
    std::vector<std::optional<Position>> channels;
    for (const std::string_view field : std::span(fields).subspan(1))
      channels.push_back(parse_channel(field, fields[0]));
    presets.emplace(trim(fields[0]), MicrophoneArray(channels));
  }
  return presets;
}

MicrophoneArray array_named(const std::string& name) {
  if (std::error_code no; std::filesystem::exists(name, no) && !std::filesystem::is_directory(name))
    return read_array(name);
  std::string names;
  for (const auto& [preset, array] : array_presets()) {
    if (preset == name) return array;
    names += (names.empty() ? "" : ", ") + preset;
  }
  fail("the array ", name, " is no file, nor one of ", names);
}

}  // namespace earshot::diarize
