#include "extract/separation/timeline_masks.hpp"

#include <algorithm>

#include "extract/separation/masks.hpp"

namespace earshot::extract {
namespace {

/// A timeline's edges are not exact. For this long around a turn its speaker may still be talking, and the
/// extractor decides.
constexpr double kCollarS = 0.45;
/// The activity at the inner edge of that collar.
constexpr float kCollarWeight = 0.35F;
/// What the extractor hears on each side of the steps that it decides.
constexpr Eigen::Index kContextSteps = 20;
/// This far into a clip's margins, steps are still decided, so that the next clip agrees at the seam.
constexpr Eigen::Index kSeamSteps = 16;
/// For a speaker who said too little to be enrolled, and for nobody.
constexpr float kUnknownVoiceLogit = -0.85F;
constexpr float kAbsentLogit = -6;

/// Each speaker's (column's) activity in each step of a clip: 1 in a turn, and fading to 0 over its collar.
Matrix soft_activity(const Timeline& timeline, const std::vector<std::string>& speakers,
                     std::int64_t first_step, Eigen::Index steps) {
  Matrix activity = Matrix::Zero(steps, std::ssize(speakers));
  for (const Turn& turn : timeline) {
    const std::int64_t end = std::min(step_at(turn.end_s + kCollarS) - first_step, steps);
    std::int64_t step = std::max<std::int64_t>(step_at(turn.start_s - kCollarS) - first_step, 0);
    if (step >= end) continue;
    auto of_speaker = activity.col(std::ranges::find(speakers, turn.speaker) - speakers.begin());
    for (; step < end; ++step) {
      const double time_s = start_of_step_s(first_step + step) + kStepS / 2;
      const double outside_s = std::max(turn.start_s - time_s, time_s - turn.end_s);
      of_speaker[step] =
          std::max(of_speaker[step],
                   outside_s <= 0 ? 1 : kCollarWeight * static_cast<float>(1 - outside_s / kCollarS));
    }
  }
  return activity;
}

}  // namespace

ClipLayout TimelineMasks::layout(int rate_multiple, std::size_t tracks) {
  const std::size_t step_samples = static_cast<std::size_t>(kStepSamples) * rate_multiple;
  const std::size_t margin = (kFeatureReachSteps + kContextSteps + kSeamSteps) * step_samples;
  return {margin, margin * std::clamp<std::size_t>(40 / (rate_multiple * (tracks + 1)), 2, 8), margin};
}

TimelineMasks::TimelineMasks(const Clip& clip, int rate_multiple, const TrackPlan& plan, bool fast)
    : wanted_(static_cast<Eigen::Index>(plan.wanted)),
      masked_(masked_steps(clip, rate_multiple)),
      activity_(soft_activity(plan.timeline, plan.speakers,
                              clip.start / (Eigen::Index{kStepSamples} * rate_multiple),
                              frame_count(clip.samples.size(), rate_multiple) / kFramesPerStep)) {
  for (Eigen::Index speaker = 0; speaker < activity_.cols(); ++speaker) {
    const auto known = plan.voices.find(plan.speakers[speaker]);
    for (const Steps steps :
         stretches_of(speaker, masked_.widened(kSeamSteps, activity_.rows()), kContextSteps))
      estimates_.push_back({speaker, known == plan.voices.end() ? nullptr : &known->second.impl(), steps});
  }
  if (estimates_.empty()) return;
  const Analysis mixture = Analysis::of(clip.samples, rate_multiple, !fast);
  for (Estimate& estimate : estimates_) {
    estimate.logits = estimate.voice != nullptr
                          ? clip_logits(clip.samples, mixture.features, estimate.steps, *estimate.voice)
                          : Matrix::Constant(estimate.steps.count(), kStepFeatures, kUnknownVoiceLogit);
  }
  for (Estimate& estimate : estimates_) {
    estimate.masks = plain_masks(estimate.logits);
    if (!fast && estimate.voice != nullptr && estimate.voice->model.impl().networks->refiner)
      refine_estimate(estimate, mixture);
  }
}

std::optional<StepMasks> TimelineMasks::masks_at(Eigen::Index speaker, Eigen::Index step) const {
  using Weights = Eigen::Array<float, 1, kStepFeatures>;
  if (activity_(step, speaker) <= 0) return {};
  const float fade = std::min(activity_.row(step).sum() * (2 / kCollarWeight), 1.F);
  if (!is_overlapped(step, speaker)) return StepMasks::Constant(fade);
  // Each mask is split into its part from 0 to 1 and the excess, and both are scaled by the activity.
  Weights own_weights = Weights::Zero();
  Weights all_weights = Weights::Constant(1e-20F);
  StepMasks own_excess = StepMasks::Zero();
  StepMasks all_excess = StepMasks::Zero();
  for (const Estimate& estimate : estimates_) {
    const float activity = activity_(step, estimate.speaker);
    if (activity <= 0 || !estimate.steps.has(step)) continue;
    const StepMasks masks = estimate.masks.row(step - estimate.steps.first);
    const Weights share = masks.real().max(0.F).min(1.F);
    const Weights weights = activity * (share + 1e-3F);
    const StepMasks excess = activity * (masks - share);
    all_weights += weights;
    all_excess += excess;
    if (estimate.speaker != speaker) continue;
    own_weights = weights;
    own_excess = excess;
  }
  return StepMasks(fade * (own_excess + (1.F - all_excess) * (own_weights / all_weights)));
}

bool TimelineMasks::is_overlapped(Eigen::Index step, Eigen::Index speaker) const {
  return activity_(step, speaker) > 0 && (activity_.row(step).array() > 0).count() > 1;
}

bool TimelineMasks::needs_separating(Eigen::Index step, Eigen::Index speaker) const {
  return is_overlapped(step, speaker) && activity_.row(step).head(wanted_).maxCoeff() > 0;
}

std::vector<Steps> TimelineMasks::stretches_of(Eigen::Index speaker, Steps within,
                                               Eigen::Index context) const {
  std::vector<Steps> stretches;
  for (Eigen::Index step = within.first; step < within.end; ++step) {
    if (!needs_separating(step, speaker)) continue;
    const Steps heard = Steps{step, step + 1}.widened(context, activity_.rows());
    if (stretches.empty() || heard.first > stretches.back().end) stretches.push_back(heard);
    stretches.back().end = heard.end;
  }
  return stretches;
}

Matrix TimelineMasks::interferers_of(const Estimate& estimate) const {
  Matrix interferers = Matrix::Constant(estimate.logits.rows(), kStepFeatures, kAbsentLogit);
  for (const Estimate& other : estimates_) {
    if (other.speaker == estimate.speaker) continue;
    for (auto step = std::max(estimate.steps.first, other.steps.first);
         step < std::min(estimate.steps.end, other.steps.end); ++step) {
      if (is_overlapped(step, estimate.speaker) && activity_(step, other.speaker) <= 0) continue;
      interferers.row(step - estimate.steps.first) =
          interferers.row(step - estimate.steps.first).cwiseMax(other.logits.row(step - other.steps.first));
    }
  }
  return interferers;
}

void TimelineMasks::refine_estimate(Estimate& estimate, const Analysis& mixture) const {
  const Matrix interferers = interferers_of(estimate);
  const Eigen::Index first = estimate.steps.first;
  const Patches patches(mixture, estimate.logits, interferers, first);
  for (const Steps steps : stretches_of(
           estimate.speaker, {std::max(first, masked_.first), std::min(estimate.steps.end, masked_.end)}, 0))
    refine(estimate.voice->model.impl(), patches, {steps.first - first, steps.end - first}, estimate.masks);
}

}  // namespace earshot::extract
