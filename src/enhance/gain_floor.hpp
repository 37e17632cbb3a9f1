#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/check.hpp"

namespace earshot::enhance {

/// The least gain of each frame. In a running stream it glides to a new setting.
class GainFloor {
 public:
  GainFloor(double max_attenuation_db, double hop_s) : step_db_(kGlideDbPerS * hop_s) {
    set(max_attenuation_db);
  }

  void set(double max_attenuation_db) {
    target_db_ = in_range("the maximum attenuation in dB", max_attenuation_db, 0, 60);
  }
  void reset() { now_db_.reset(); }

  float next() {
    if (now_db_ != target_db_) {
      now_db_ = now_db_ ? std::clamp(target_db_, *now_db_ - step_db_, *now_db_ + step_db_) : target_db_;
      gain_ = static_cast<float>(std::pow(10, -*now_db_ / 20));
    }
    return gain_;
  }

 private:
  static constexpr double kGlideDbPerS = 300;

  double step_db_;
  double target_db_ = 0;
  std::optional<double> now_db_;  ///< None before the first frame.
  float gain_ = 1;
};

}  // namespace earshot::enhance
