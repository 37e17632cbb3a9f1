#pragma once

#include <cmath>
#include <cstdint>
#include <random>

namespace earshot::eval {

class Random {
 public:
  /// Each pair of numbers starts a sequence of its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : engine_(seed * 0x9E3779B97F4A7C15ULL + stream) {}

  double between(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }
  /// Evenly on a logarithmic scale.
  double log_between(double low, double high) { return low * std::pow(high / low, between(0, 1)); }
  bool chance(double probability) { return between(0, 1) < probability; }
  /// From 0 to `count` − 1.
  std::size_t below(std::size_t count) {
    return std::uniform_int_distribution<std::size_t>(0, count - 1)(engine_);
  }
  /// From `low` to `high` times `whole`.
  std::size_t share(std::size_t whole, double low, double high) {
    return static_cast<std::size_t>(between(low, high) * static_cast<double>(whole));
  }
  std::mt19937_64& engine() { return engine_; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace earshot::eval
