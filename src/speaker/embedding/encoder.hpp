#pragma once

#include <span>

#include "core/arrays.hpp"
#include "speaker/features/band_features.hpp"

namespace earshot::speaker {

/// The lengths of speech that an encoder takes at once.
inline constexpr std::size_t kMinWindowSamples = kRateHz / 10;
inline constexpr std::size_t kMaxWindowSamples = 3UL * kRateHz;

/// Turns a window of speech into an embedding. Threads may share it.
class Encoder {
 public:
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  virtual ~Encoder() = default;

  [[nodiscard]] virtual int dimensions() const = 0;
  /// Of unit length, from samples at `kRateHz` and any level.
  [[nodiscard]] virtual Eigen::RowVectorXf embed(std::span<const float> window) const = 0;
};

}  // namespace earshot::speaker
