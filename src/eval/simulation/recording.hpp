#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "earshot/core/audio.hpp"
#include "eval/simulation/random.hpp"

namespace earshot::eval {

/// Of all simulated audio, and of the networks that train on it.
inline constexpr int kRateHz = 16000;

using Samples = std::vector<float>;

/// All of one speaker's speech without its pauses, or one noise, at an even level.
class Recording {
 public:
  Recording() = default;
  /// Holds `samples`, levelled, in memory.
  explicit Recording(Samples samples);
  Recording(std::shared_ptr<const std::int16_t> samples, std::size_t size, int rate_hz = kRateHz)
      : samples_(std::move(samples)), size_(size), rate_hz_(rate_hz) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] int rate_hz() const { return rate_hz_; }
  /// `length` samples at `rate_hz()` from `start` on, wrapping around.
  [[nodiscard]] Samples stored(std::size_t start, std::size_t length) const;
  /// The same, but `length` samples at 16 kHz, played `speed_percent` as fast as recorded.
  [[nodiscard]] Samples excerpt(std::size_t start, std::size_t length, int speed_percent = 100) const;
  /// The same, from anywhere.
  Samples excerpt(Random& random, std::size_t length, int speed_percent = 100) const {
    return excerpt(random.below(size_), length, speed_percent);
  }

 private:
  std::shared_ptr<const std::int16_t> samples_;
  std::size_t size_ = 0;
  int rate_hz_ = kRateHz;
};

/// The RMS of every `Recording`.
inline constexpr float kSpeechLevel = 0.05F;

/// Is told of each file that is skipped because it cannot be read.
using Warn = std::function<void(const std::string&)>;

/// A recording for each group of files, with `prepare` of each file's samples one after the other. They are
/// kept in a temporary file of 115 MB an hour at 16 kHz, which is mapped, so they may be larger than memory.
/// Without `warn`, a bad file is an error. Each has the rate of its first file, within 16 kHz and
/// `max_rate_hz`.
std::vector<Recording> decode_recordings(std::span<const std::vector<std::filesystem::path>> groups,
                                         const std::function<Samples(Audio)>& prepare, const Warn& warn,
                                         int max_rate_hz = kRateHz);

}  // namespace earshot::eval
