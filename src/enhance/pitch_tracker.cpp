#include "enhance/pitch_tracker.hpp"

#include <algorithm>
#include <limits>

namespace earshot::enhance {
namespace {

// Costs are in seconds spent on a candidate of no strength.
constexpr float kJumpCost = 0.01F;
/// A glide this fast costs as much as a jump. Pitches are natural logarithms here.
constexpr float kFastestGlidePerS = 8;
constexpr float kMedianCostPerS = 0.5F;
constexpr float kFreeRangeAroundMedian = 0.1F;
constexpr float kMedianStepPerS = 0.5F;

}  // namespace

PitchTracker::PitchTracker(AudioFormat format, double hop_ms, const PitchModel& model)
    : model_(&model),
      shape_(Pefac::shape_for(format.sample_rate_hz, hop_ms)),
      hop_s_(static_cast<float>(shape_.hop) / static_cast<float>(format.sample_rate_hz)),
      analyzer_(shape_, format.channels),
      pefac_(format.sample_rate_hz, shape_, model.speech_spectrum) {}

void PitchTracker::push(std::span<const float> interleaved) {
  analyzer_.push(interleaved, [&](Spectrum spectrum) { choose(pefac_.analyze(spectrum)); });
}

void PitchTracker::reset() {
  analyzer_.finish([](Spectrum) {});
  pefac_.reset();
  path_ends_ = {};
  path_costs_ = {};
  median_log_hz_ = 0;
  voiced_s_ = 0;
  pitch_ = {};
}

void PitchTracker::choose(const PitchEvidence& evidence) {
  const float voicing = model_->voicing(evidence.features);
  const float trust_in_median = std::min(voiced_s_ / 0.3F, 1.F);
  std::array<float, 3> costs{};
  for (std::size_t now = 0; now < costs.size(); ++now) {
    const PitchCandidate& candidate = evidence.candidates.at(now);
    float arrival = std::numeric_limits<float>::max();
    for (std::size_t before = 0; before < costs.size(); ++before) {
      const float glide = (candidate.log_hz - path_ends_.at(before).log_hz) / (kFastestGlidePerS * hop_s_);
      arrival = std::min(arrival,
                         path_costs_.at(before) + kJumpCost * pitch_.voicing * std::min(glide * glide, 1.F));
    }
    const float off_median =
        std::max(std::abs(candidate.log_hz - median_log_hz_) - kFreeRangeAroundMedian, 0.F);
    costs.at(now) =
        arrival + hop_s_ * (1 - candidate.strength + kMedianCostPerS * trust_in_median * off_median);
  }
  const auto best = std::ranges::min_element(costs) - costs.begin();
  std::ranges::transform(costs, path_costs_.begin(), [&](float cost) { return cost - costs.at(best); });
  path_ends_ = evidence.candidates;
  const float log_hz = path_ends_.at(best).log_hz;
  pitch_ = {std::exp(log_hz), voicing};

  // A running median: it steps toward each voiced pitch by the same amount, however far that is.
  const float weight_s = hop_s_ * std::pow(voicing, 4.F);
  voiced_s_ = std::min(voiced_s_ + weight_s, 10.F);
  const float step = weight_s * std::max(kMedianStepPerS, 0.5F / (voiced_s_ + 1e-9F));
  if (voiced_s_ < 0.02F) median_log_hz_ = log_hz;
  median_log_hz_ += std::clamp(log_hz - median_log_hz_, -step, step);
}

}  // namespace earshot::enhance
