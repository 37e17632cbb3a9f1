#include "enhance/bands.hpp"

#include "enhance/powers.hpp"

namespace earshot::enhance {
namespace {

constexpr double kFineHz = 31.25;
constexpr int kCoarseWidth = 5;
constexpr int kTrebleWidth = 16;
constexpr int kTopBands = 16;

}  // namespace

double Bands::lower_edge_hz(int band) {
  return kFineHz * (band - 0.5 + (kCoarseWidth - 1) * std::max(band - kFine, 0) +
                    (kTrebleWidth - kCoarseWidth) * std::max(band - kBelowTreble, 0));
}

int Bands::bins_of(int count, int bins, double bin_hz) {
  return std::min(bins, static_cast<int>(lower_edge_hz(count) / bin_hz) + 2);
}

Bands::Bands(int bins, double bin_hz, int count) : count_(count), share_above_(Eigen::ArrayXf::Ones(bins)) {
  for (int band = 0; band < count; ++band) {
    const double low = lower_edge_hz(band) / bin_hz + 0.5;
    const double high = lower_edge_hz(band + 1) / bin_hz + 0.5;
    for (int bin = std::max(static_cast<int>(low), 0); bin < std::min<double>(high, bins); ++bin) {
      if (bin >= low && bin + kRunBins <= std::min<double>(high, bins)) {
        runs_.push_back({bin, band});
        share_above_.segment<kRunBins>(bin) = 0;
        bin += kRunBins - 1;
        continue;
      }
      const auto share = static_cast<float>(std::min<double>(high, bin + 1) - std::max<double>(low, bin));
      overlaps_.push_back({bin, band, share});
      share_above_[bin] = std::max(share_above_[bin] - share, 0.F);
    }
  }
}

Bands::Values Bands::sum(const Eigen::ArrayXf& bins) const {
  Values sums = Values::Zero();
  for (const Overlap& overlap : overlaps_) sums[overlap.band] += overlap.share_of_bin * bins[overlap.bin];
  for (const Run& run : runs_) sums[run.band] += bins.segment<kRunBins>(run.bin).eval().sum();
  return sums;
}

void Bands::spread(const Values& values, const Values& power, Eigen::ArrayXf& bins) const {
  const auto top = [&](const Values& all) { return all.segment<kTopBands>(count_ - kTopBands).sum(); };
  bins = share_above_ * (top(values * power) / (top(power) + kPowerFloor));
  for (const Overlap& overlap : overlaps_) bins[overlap.bin] += overlap.share_of_bin * values[overlap.band];
  for (const Run& run : runs_) bins.segment<kRunBins>(run.bin) = values[run.band];
}

}  // namespace earshot::enhance
