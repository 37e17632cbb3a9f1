#pragma once

#include <span>
#include <vector>

#include "core/arrays.hpp"

namespace earshot::enhance {

/// The network's bands: 31.25 Hz wide up to 3 kHz, then five times that up to 8 kHz. They lie in the same
/// place at any sample rate.
class Bands {
 public:
  static constexpr int kCount = 128;
  using Values = Eigen::Array<float, kCount, 1>;

  Bands(int bins, double bin_hz);

  static double lower_edge_hz(int band);

  [[nodiscard]] Values sum(const Eigen::ArrayXf& bins) const;
  /// Gives each bin the value of its bands. Bins above 8 kHz get the mean, by `power`, of those from 5.5 kHz.
  void spread(const Values& values, const Values& power, Eigen::ArrayXf& bins) const;

 private:
  struct Overlap {
    int bin;
    int band;
    float share_of_bin;
  };

  std::vector<Overlap> overlaps_;
  Eigen::ArrayXf share_above_;
};

}  // namespace earshot::enhance
