#include "enhance/bands.hpp"

#include "enhance/powers.hpp"

namespace earshot::enhance {
namespace {

constexpr double kFineHz = 31.25;
constexpr int kFineBands = 96;
constexpr int kCoarseWidth = 5;
constexpr int kTopBands = 16;

}  // namespace

double Bands::lower_edge_hz(int band) {
  return kFineHz * (band - 0.5 + (kCoarseWidth - 1) * std::max(band - kFineBands, 0));
}

Bands::Bands(int bins, double bin_hz) : share_above_(Eigen::ArrayXf::Ones(bins)) {
  for (int band = 0; band < kCount; ++band) {
    const double low = lower_edge_hz(band) / bin_hz + 0.5;
    const double high = lower_edge_hz(band + 1) / bin_hz + 0.5;
    for (int bin = std::max(static_cast<int>(low), 0); bin < std::min<double>(high, bins); ++bin) {
      const auto share = static_cast<float>(std::min<double>(high, bin + 1) - std::max<double>(low, bin));
      overlaps_.push_back({bin, band, share});
      share_above_[bin] = std::max(share_above_[bin] - share, 0.F);
    }
  }
}

Bands::Values Bands::sum(const Eigen::ArrayXf& bins) const {
  Values sums = Values::Zero();
  for (const Overlap& overlap : overlaps_) sums[overlap.band] += overlap.share_of_bin * bins[overlap.bin];
  return sums;
}

void Bands::spread(const Values& values, const Values& power, Eigen::ArrayXf& bins) const {
  bins = share_above_ *
         ((values * power).tail<kTopBands>().sum() / (power.tail<kTopBands>().sum() + kPowerFloor));
  for (const Overlap& overlap : overlaps_) bins[overlap.bin] += overlap.share_of_bin * values[overlap.band];
}

}  // namespace earshot::enhance
