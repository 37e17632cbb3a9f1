#pragma once

#include <cstdint>
#include <vector>

namespace earshot {

inline constexpr int kMinSampleRateHz = 8000;
inline constexpr int kMaxSampleRateHz = 192000;
inline constexpr int kMaxChannels = 64;

struct AudioFormat {
  int sample_rate_hz = 16000;
  int channels = 1;

  /// Returns the format, or throws if it is outside the limits above.
  [[nodiscard]] AudioFormat checked() const;
  bool operator==(const AudioFormat&) const = default;
};

/// A whole recording in memory. A frame is one sample of each channel.
struct Audio {
  AudioFormat format;
  std::vector<float> samples;  ///< Interleaved; full scale is ±1.

  [[nodiscard]] std::int64_t frames() const { return std::ssize(samples) / format.channels; }
  [[nodiscard]] double seconds() const { return static_cast<double>(frames()) / format.sample_rate_hz; }
};

}  // namespace earshot
