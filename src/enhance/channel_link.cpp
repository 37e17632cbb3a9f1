#include "enhance/channel_link.hpp"

#include <algorithm>
#include <numeric>

#include "enhance/powers.hpp"

namespace earshot::enhance {
namespace {

/// The band that is compared: above rumble and hum, and there at any sample rate.
constexpr double kLowestHz = 200;
constexpr double kHighestHz = 4000;
/// Both are seconds of speech: the memory of the comparison, and a prior for unlinked channels, so that a
/// moment of noise links nothing.
constexpr float kMemoryS = 2;
constexpr float kPriorS = 0.02F;
/// The likeness of one sound at levels 13.5 dB apart, and 15 dB apart. That of a spaced pair is about 0.8.
constexpr float kLinkAbove = 0.4F;
constexpr float kUnlinkBelow = 0.35F;

Eigen::Index bin_of(double frequency_hz, AudioFormat format, StftShape shape) {
  return std::min<Eigen::Index>(std::lround(frequency_hz * shape.size / format.sample_rate_hz), shape.bins());
}

}  // namespace

ChannelLink::ChannelLink(AudioFormat format, StftShape shape)
    : hop_s_(static_cast<float>(shape.hop) / static_cast<float>(format.sample_rate_hz)),
      first_bin_(bin_of(kLowestHz, format, shape)),
      scenes_(format.channels),
      powers_(shape.bins(), format.channels),
      speech_(bin_of(kHighestHz, format, shape) - first_bin_, format.channels),
      band_powers_(format.channels),
      speech_powers_(format.channels),
      scene_power_(shape.bins()),
      scene_gains_(shape.bins()) {
  for (int second = 1; second < format.channels; ++second) {
    for (int first = 0; first < second; ++first) pairs_.push_back({.first = first, .second = second});
  }
}

void ChannelLink::share(Spectrum spectrum, Eigen::ArrayXXf& gains) {
  measure(spectrum, gains);
  const float loudest = speech_powers_.maxCoeff();
  for (Pair& pair : pairs_) decide(pair, loudest);
  find_scenes();
  share_too(gains);
}

void ChannelLink::share_too(Eigen::ArrayXXf& values) {
  for (int scene = 0; scene < std::ssize(scenes_); ++scene) {
    if (std::ranges::count(scenes_, scene) > 1) share_within(scene, values);
  }
}

void ChannelLink::reset() {
  for (Pair& pair : pairs_) pair = {.first = pair.first, .second = pair.second};
}

void ChannelLink::measure(Spectrum spectrum, const Eigen::ArrayXXf& gains) {
  std::ranges::transform(spectrum, powers_.data(), [](std::complex<float> bin) { return std::norm(bin); });
  const auto band = powers_.middleRows(first_bin_, speech_.rows());
  // The gains are applied twice, which leaves next to nothing of the noise.
  speech_ = band.sqrt() * gains.middleRows(first_bin_, speech_.rows()).square();
  band_powers_ = band.colwise().sum();
  speech_powers_ = speech_.square().colwise().sum();
}

void ChannelLink::decide(Pair& pair, float loudest) const {
  const float first = speech_powers_[pair.first];
  const float second = speech_powers_[pair.second];
  if (first + second <= kPowerFloor) return;
  const float likeness = 2 * (speech_.col(pair.first) * speech_.col(pair.second)).sum() / (first + second);
  const float speech_share = (first + second) / (band_powers_[pair.first] + band_powers_[pair.second]);
  // The bleed from a third, louder channel is alike in both, and says little about them.
  const float weight_s = hop_s_ * speech_share * (std::max(first, second) / loudest);
  const float memory = 1 - weight_s / kMemoryS;
  pair.alike_s = memory * pair.alike_s + weight_s * likeness;
  pair.speech_s = memory * pair.speech_s + weight_s;
  pair.linked = pair.alike_s > (pair.linked ? kUnlinkBelow : kLinkAbove) * (pair.speech_s + kPriorS);
}

void ChannelLink::find_scenes() {
  std::iota(scenes_.begin(), scenes_.end(), 0);
  for (const Pair& pair : pairs_) {
    const int kept = std::min(scenes_[pair.first], scenes_[pair.second]);
    const int joined = std::max(scenes_[pair.first], scenes_[pair.second]);
    if (pair.linked && kept != joined) std::ranges::replace(scenes_, joined, kept);
  }
}

/// The mean by power is the one gain that comes nearest to the channels' own results, in least squares.
void ChannelLink::share_within(int scene, Eigen::ArrayXXf& gains) {
  const auto powers = powers_.topRows(gains.rows());
  auto power = scene_power_.head(gains.rows());
  auto mean = scene_gains_.head(gains.rows());
  power.setConstant(kPowerFloor);
  mean.setZero();
  for (int channel = scene; channel < std::ssize(scenes_); ++channel) {
    if (scenes_[channel] != scene) continue;
    power += powers.col(channel);
    mean += powers.col(channel) * gains.col(channel);
  }
  mean /= power;
  for (int channel = scene; channel < std::ssize(scenes_); ++channel) {
    if (scenes_[channel] == scene) gains.col(channel) = mean;
  }
}

}  // namespace earshot::enhance
