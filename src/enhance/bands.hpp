#pragma once

#include <span>
#include <vector>

#include "core/arrays.hpp"

namespace earshot::enhance {

/// The network's bands: 31.25 Hz wide up to 3 kHz, five times that up to 8 kHz, and 500 Hz wide up to 24 kHz.
/// They lie in the same place at any sample rate, and those above its Nyquist frequency are silent.
class Bands {
 public:
  static constexpr int kFine = 96;
  static constexpr int kBelowTreble = 128;
  static constexpr int kCount = 160;
  using Values = Eigen::Array<float, kCount, 1>;

  /// Only the first `count` bands are in use.
  Bands(int bins, double bin_hz, int count = kCount);

  static double lower_edge_hz(int band);
  /// How many of `bins` the first `count` bands touch, or one more.
  static int bins_of(int count, int bins, double bin_hz);

  [[nodiscard]] Values sum(const Eigen::ArrayXf& bins) const;
  /// Gives each bin the value of its bands. Bins above them all get the mean, by `power`, of the top 16.
  void spread(const Values& values, const Values& power, Eigen::ArrayXf& bins) const;

 private:
  struct Overlap {
    int bin;
    int band;
    float share_of_bin;
  };

  /// Neighbouring bins that lie wholly in a band.
  struct Run {
    int bin;
    int band;
  };
  static constexpr int kRunBins = 8;

  int count_;
  std::vector<Run> runs_;
  std::vector<Overlap> overlaps_;  ///< Of the other bins.
  Eigen::ArrayXf share_above_;
};

}  // namespace earshot::enhance
