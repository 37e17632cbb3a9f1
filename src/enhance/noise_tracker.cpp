#include "enhance/noise_tracker.hpp"

#include "core/simd/fast_math.hpp"
#include "enhance/powers.hpp"

namespace earshot::enhance {
namespace {

constexpr float kSpeechSnr = 31.62F;  // 15 dB
/// The paper's 72 ms lets weak syllables into the estimate.
constexpr double kNoiseTimeS = 0.2;
/// The paper's guard (152 ms, 0.99 and 0.01) is reset by the dips of any noise that is less than 30 dB up.
/// With the slower average above, such a rise would take many seconds to follow; with these it takes about
/// two.
constexpr double kPresenceTimeS = 0.6;
constexpr float kStuckPresence = 0.9F;
constexpr float kAbsenceWhenStuck = 0.03F;
constexpr double kStartS = 0.08;

}  // namespace

NoiseTracker::NoiseTracker(int bins, double hop_s, double frame_s)
    : noise_memory_(memory_for(kNoiseTimeS, hop_s)),
      presence_memory_(memory_for(kPresenceTimeS, hop_s)),
      filling_frames_(static_cast<int>(std::lround(frame_s / hop_s)) - 1),
      starting_frames_(filling_frames_ + static_cast<int>(std::lround(kStartS / hop_s))),
      noise_(bins),
      smoothed_presence_(bins) {
  reset();
}

void NoiseTracker::reset() {
  frames_ = 0;
  noise_.setConstant(kPowerFloor);
  smoothed_presence_.setConstant(0.5F);
}

/// The first sound is taken for noise. If it was speech, the estimate falls in the first gap.
void NoiseTracker::start(const Eigen::ArrayXf& power) {
  const int whole_frames = std::max(++frames_ - filling_frames_, 1);
  noise_ = (noise_ + (power - noise_) / static_cast<float>(whole_frames)).max(kPowerFloor);
}

const Eigen::ArrayXf& NoiseTracker::update(const Eigen::ArrayXf& power) {
  if (power.maxCoeff() <= kPowerFloor) return noise_;  // digital silence says nothing about the noise
  if (frames_ < starting_frames_) {
    start(power);
    return noise_;
  }
  const float noise_rate = 1 - noise_memory_;
  const float presence_rate = 1 - presence_memory_;
  for (Eigen::Index bin = 0; bin < noise_.size(); ++bin) {
    const float noise = noise_[bin];
    const float presence =
        1 / (1 + (1 + kSpeechSnr) * fast_exp(-kSpeechSnr / (1 + kSpeechSnr) * power[bin] / noise));
    const float smoothed = smoothed_presence_[bin] += presence_rate * (presence - smoothed_presence_[bin]);
    // A bin that has long seemed to be speech may be noise that rose, so it is let in slowly.
    const float absence = std::max(1 - presence, smoothed > kStuckPresence ? kAbsenceWhenStuck : 0.F);
    noise_[bin] = std::max(noise + noise_rate * absence * (power[bin] - noise), float{kPowerFloor});
  }
  return noise_;
}

}  // namespace earshot::enhance
