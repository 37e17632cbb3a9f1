#include "diarize/noise/noise_whitener.hpp"

#include <algorithm>

namespace earshot::diarize {
namespace {

/// Two fans, and an echo of each.
constexpr Eigen::Index kMaxComponents = 4;
/// Of the noise's power: no eigenvalue is taken to be less.
constexpr float kLoading = 1e-4F;
/// Gaussian noise passes its reach with a probability of e to the minus this: 0.7%.
constexpr float kRarity = 5;

}  // namespace

NoiseWhitener::NoiseWhitener(Eigen::Index microphones, Eigen::Index bins, Tolerance tolerance)
    : tolerance_(tolerance), white_power_(ByBin::Zero(bins)), reach_(white_power_), level_(white_power_) {
  // One dimension alone gives a poor measure of the power in the rest.
  for (Eigen::Index index = 0; index < std::clamp<Eigen::Index>(microphones - 2, 1, kMaxComponents);
       ++index) {
    components_.push_back({Features::Zero(2 * microphones, bins), ByBin::Constant(bins, kSilentPower)});
    components_.back().eigenvector.row(index).setOnes();
  }
}

void NoiseWhitener::follow(const NoiseTracker& tracker) {
  const Covariances& covariances = tracker.covariances();
  const ByBin trace = covariances.trace() + kSilentPower;
  const ByBin per_trace = trace.inverse();
  ByBin rest = trace;
  for (auto component = components_.begin(); component != components_.end(); ++component) {
    Features& vector = component->eigenvector;
    const Features product = covariances.times(vector);
    for (Eigen::Index row = 0; row < vector.rows(); ++row)
      vector.row(row).array() = product.row(row).array() * per_trace + kLoading * vector.row(row).array();
    for (const Component& stronger : std::span(components_.begin(), component))
      Projection(stronger.eigenvector, vector).subtract(stronger.eigenvector, vector);
    normalise(vector);
    component->power = Projection(vector, covariances.times(vector)).real.max(kSilentPower);
    rest -= component->power;
  }
  white_power_ = rest.max(0.F) / static_cast<float>(covariances.microphones() - std::ssize(components_)) +
                 kLoading * trace;
  // The threshold for a constant false alarm rate, over a mean that is known from so many frames.
  const ByBin frames = tracker.frames().max(1.F);
  reach_ = frames * ((kRarity / frames).exp() - 1);
  level_ = tracker.level();
}

void NoiseWhitener::take_louder(const NoiseWhitener& other) {
  const Eigen::Array<bool, 1, Eigen::Dynamic> is_louder =
      other.level_ > NoiseTracker::kNoiseOverFloor * level_;
  const auto take = [&](auto&& mine, const auto& theirs) { mine = is_louder.select(theirs, mine); };
  for (std::size_t index = 0; index < components_.size(); ++index) {
    Component& mine = components_[index];
    const Component& theirs = other.components_[index];
    for (Eigen::Index row = 0; row < mine.eigenvector.rows(); ++row)
      take(mine.eigenvector.row(row).array(), theirs.eigenvector.row(row).array());
    take(mine.power, theirs.power);
  }
  take(white_power_, other.white_power_);
  take(reach_, other.reach_);
  take(level_, other.level_);
}

void NoiseWhitener::apply(Observation& frame) const {
  Features rest = frame.features;
  std::vector<Projection> parts;
  parts.reserve(components_.size());
  for (const Component& component : components_)
    parts.emplace_back(component.eigenvector, frame.features).subtract(component.eigenvector, rest);
  const ByBin total = frame.power;
  const ByBin rest_power = powers(rest) * total;
  const ByBin target = rest_power / static_cast<float>(rest.rows() / 2 - std::ssize(parts));
  // Bounded, for sound that follows digital silence.
  const ByBin white = white_power_ + kLoading * kLoading * total + kSilentPower;
  frame.power = rest_power / white;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Component& component = components_[index];
    Projection& part = parts[index];
    const ByBin power = part.power() * total;
    frame.power.array() += power / component.power.max(white);
    const ByBin gain =
        (target / component.power).sqrt().max(tolerance_.ratio * white_power_ / component.power);
    const ByBin cut = (1 - gain.min(1.F)) * (power < reach_ * component.power).cast<float>();
    part.real *= cut;
    part.imaginary *= cut;
    part.subtract(component.eigenvector, frame.features);
  }
  normalise(frame.features);
}

}  // namespace earshot::diarize
