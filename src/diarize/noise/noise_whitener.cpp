#include "diarize/noise/noise_whitener.hpp"

#include <algorithm>

#include "diarize/noise/noise_kernel.hpp"

namespace earshot::diarize {
namespace {

/// The floor of the eigenvalues, as a share of the noise's power.
constexpr float kLoading = 1e-4F;
/// Sets the false alarm rate: Gaussian noise exceeds the threshold with a probability of e to the minus this,
/// 0.7%.
constexpr float kRarity = 5;

}  // namespace

NoiseWhitener::NoiseWhitener(Eigen::Index microphones, Eigen::Index bins, Tolerance tolerance)
    : tolerance_(tolerance), white_power_(ByBin::Zero(bins)), reach_(white_power_), level_(white_power_) {
  // One dimension alone gives a poor measure of the power in the rest.
  const Eigen::Index components = std::clamp<Eigen::Index>(microphones - 2, 1, kMaxComponents);
  eigenvalues_.setZero(components, bins);
  eigenvectors_.setZero(components * 2 * microphones, bins);
  for (Eigen::Index index = 0; index < components; ++index)
    eigenvectors_.row(index * (2 * microphones + 1)).setOnes();
}

void NoiseWhitener::follow(const NoiseTracker& tracker) {
  const Covariances& covariances = tracker.covariances();
  const Eigen::Index parts = 2 * covariances.microphones();
  const ByBin trace = covariances.trace() + kSilentPower;
  const ByBin per_trace = trace.inverse();
  ByBin rest = trace;
  std::vector<Features> found;
  for (Eigen::Index index = 0; index < eigenvalues_.rows(); ++index) {
    const Features before = eigenvectors_.middleRows(index * parts, parts);
    Features vector = covariances.times(before);
    for (Eigen::Index row = 0; row < parts; ++row)
      vector.row(row).array() = vector.row(row).array() * per_trace + kLoading * before.row(row).array();
    for (const Features& stronger : found) Projection(stronger, vector).subtract(stronger, vector);
    eigenvalues_.row(index) = (normalise(vector).sqrt() - kLoading).max(0.F) * trace;
    rest -= eigenvalues_.row(index).array();
    eigenvectors_.middleRows(index * parts, parts) = found.emplace_back(std::move(vector));
  }
  white_power_ =
      rest.max(0.F) / static_cast<float>(covariances.microphones() - eigenvalues_.rows()) + kLoading * trace;
  // The threshold for a constant false alarm rate, over a mean that is known from so many frames.
  const ByBin frames = tracker.frames().max(1.F);
  reach_ = frames * ((kRarity / frames).exp() - 1);
  level_ = tracker.level();
}

void NoiseWhitener::take_louder(const NoiseWhitener& other) {
  // Speech that slips into an estimate makes it louder too, but in all directions.
  const auto directivity = [](const NoiseWhitener& noise) -> ByBin {
    return noise.eigenvalues_.row(0).array() / (noise.white_power_ + kSilentPower);
  };
  const ByBin is_louder = (other.level_ > level_ && directivity(other) > directivity(*this)).cast<float>();
  const auto take = [&](auto& mine, const auto& theirs) {
    for (Eigen::Index row = 0; row < mine.rows(); ++row)
      mine.row(row).array() = is_louder * theirs.row(row).array() + (1 - is_louder) * mine.row(row).array();
  };
  take(eigenvalues_, other.eigenvalues_);
  take(eigenvectors_, other.eigenvectors_);
  take(white_power_, other.white_power_);
  take(reach_, other.reach_);
  take(level_, other.level_);
}

void NoiseWhitener::apply(Observation& frame, Isa isa) const {
  run_kernel<NoiseKernel>(
      NoiseFrame{frame.features.rows() / 2, frame.features.cols(), eigenvalues_.rows(), tolerance_.ratio,
                 eigenvectors_.data(), eigenvalues_.data(), white_power_.data(), reach_.data(),
                 frame.features.data(), frame.power.data()},
      isa);
}

}  // namespace earshot::diarize
