#include "pipeline/channels/bleed.hpp"

#include <Eigen/Cholesky>

#include "core/parallel/denormals.hpp"

namespace earshot::pipeline {
namespace {

using Eigen::Index;
constexpr int kTaps = Bleed::kTaps;

/// Long frames hold most of a room's response.
constexpr double kFrameMs = 256;
constexpr double kHighestHz = 8000;
/// A channel leads another if it has this many times its energy.
constexpr float kLead = 2;
/// Keeps a filter small where there is little to learn it from.
constexpr float kLoading = 0.02F;
/// Powers are averaged over this many bins each way.
constexpr Index kSmoothingReach = 6;

Eigen::ArrayXf smoothed(const Eigen::ArrayXf& bins) {
  return Eigen::ArrayXf::NullaryExpr(bins.size(), [&](Index bin) {
    const Index first = std::max<Index>(bin - kSmoothingReach, 0);
    return bins.segment(first, std::min(bin + kSmoothingReach + 1, bins.size()) - first).sum();
  });
}

/// The normal equations of one path, with a row for each bin.
class PathSums {
 public:
  PathSums(Index bins, Index filtered_bins)
      : taps_(Eigen::ArrayXXcf::Zero(filtered_bins, Index{kTaps} * kTaps)),
        cross_(Eigen::ArrayXXcf::Zero(filtered_bins, kTaps)),
        source_(Eigen::ArrayXf::Zero(bins)),
        heard_(source_) {}

  void add(const FrameHistory& history, Index from, Index into, float weight) {
    const Index bins = cross_.rows();
    for (Index row = 0; row < kTaps; ++row) {
      const Eigen::ArrayXcf weighted = weight * history[row].col(from).head(bins).conjugate();
      cross_.col(row) += weighted * history[0].col(into).head(bins);
      for (Index column = 0; column <= row; ++column)
        taps_.col(column * kTaps + row) += weighted * history[column].col(from).head(bins);
    }
    source_ += weight * history[0].col(from).abs2();
    heard_ += weight * history[0].col(into).abs2();
  }

  [[nodiscard]] Bleed::Path solved() const {
    using Taps = Eigen::Matrix<std::complex<float>, kTaps, 1>;
    Eigen::ArrayXXcf filter(cross_.rows(), kTaps);
    Eigen::ArrayXf left = heard_;
    for (Index bin = 0; bin < filter.rows(); ++bin) {
      Eigen::Matrix<std::complex<float>, kTaps, kTaps> normal = taps_.row(bin).reshaped(kTaps, kTaps);
      normal.diagonal().array() += kLoading * source_[bin] + 1e-20F;
      const Taps cross = cross_.row(bin);
      const Taps taps = normal.llt().solve(cross);
      filter.row(bin) = taps;
      left[bin] = std::max(left[bin] - cross.dot(taps).real(), 0.F);
    }
    const Eigen::ArrayXf source = smoothed(source_) + 1e-20F;
    return {filter, smoothed(heard_) / source, smoothed(left) / source};
  }

 private:
  Eigen::ArrayXXcf taps_;  ///< The lower triangle, column after column.
  Eigen::ArrayXXcf cross_;
  Eigen::ArrayXf source_;
  Eigen::ArrayXf heard_;
};

}  // namespace

Bleed::Bleed(AudioSource& recording, std::vector<int> channels, const Progress& progress)
    : shape_(StftShape::near(recording.format().sample_rate_hz, kFrameMs, kFrameMs / 4)),
      channels_(std::move(channels)) {
  const FlushDenormals flush;
  const AudioFormat format = recording.format();
  const auto count = std::ssize(channels_);
  const Index filtered_bins =
      std::min<Index>(shape_.bins(), std::lround(kHighestHz * shape_.size / format.sample_rate_hz));
  std::vector<PathSums> sums(count * count, {shape_.bins(), filtered_bins});
  FrameHistory history(shape_.bins(), count);
  const auto on_frame = [&](Spectrum spectrum) {
    history.push(columns_of(spectrum, shape_.bins(), channels_));
    const Eigen::ArrayXf energies = history[0].abs2().colwise().sum();
    Index from = 0;
    const float lead = energies.maxCoeff(&from);
    for (Index into = 0; into < count; ++into) {
      // A frame in which the other person talks too counts for little.
      if (lead > kLead * energies[into])
        sums[from * count + into].add(history, from, into, 1 / (energies[into] + 1e-4F * lead + 1e-12F));
    }
  };
  StftAnalyzer analyzer(shape_, format.channels);
  recording.rewind();
  drain(recording, [&](std::span<const float> block) { analyzer.push(block, on_frame); }, progress);
  std::ranges::transform(sums, std::back_inserter(paths_), &PathSums::solved);
}

}  // namespace earshot::pipeline
