#include "extract/separation/contest.hpp"

#include <algorithm>

#include "extract/separation/masks.hpp"

namespace earshot::extract {
namespace {

/// A timeline's edges are not exact. For this long around a turn its speaker may still be talking, and the
/// extractor decides.
constexpr double kDoubtS = 0.45;
/// Against a speaker whose turn it is, just outside one's own turn.
constexpr float kDoubtWeight = 0.35F;
/// What the extractor hears on each side of the steps that it decides.
constexpr Eigen::Index kContextSteps = 20;
/// This far into a clip's margins, steps are still decided, so that the next clip agrees at the seam.
constexpr Eigen::Index kSeamSteps = 16;
/// For a speaker who said too little to be enrolled, and for nobody.
constexpr float kUnknownVoiceLogit = -0.85F;
constexpr float kAbsentLogit = -6;

/// Each speaker's (column's) claim on each step of a clip: 1 in a turn, and fading to 0 around it.
Matrix claims_on(const Timeline& timeline, const std::vector<std::string>& speakers, std::int64_t first_step,
                 Eigen::Index steps) {
  Matrix claims = Matrix::Zero(steps, std::ssize(speakers));
  for (const Turn& turn : timeline) {
    const std::int64_t end = std::min(step_at(turn.end_s + kDoubtS) - first_step, steps);
    std::int64_t step = std::max<std::int64_t>(step_at(turn.start_s - kDoubtS) - first_step, 0);
    if (step >= end) continue;
    auto claim = claims.col(std::ranges::find(speakers, turn.speaker) - speakers.begin());
    for (; step < end; ++step) {
      const double time_s = start_of_step_s(first_step + step) + kStepS / 2;
      const double outside_s = std::max(turn.start_s - time_s, time_s - turn.end_s);
      claim[step] = std::max(claim[step],
                             outside_s <= 0 ? 1 : kDoubtWeight * static_cast<float>(1 - outside_s / kDoubtS));
    }
  }
  return claims;
}

}  // namespace

ClipLayout Contest::layout(int rate_multiple, std::size_t tracks) {
  const std::size_t step_samples = static_cast<std::size_t>(kStepSamples) * rate_multiple;
  const std::size_t margin = (kFeatureReachSteps + kContextSteps + kSeamSteps) * step_samples;
  return {margin, margin * std::clamp<std::size_t>(40 / (rate_multiple * (tracks + 1)), 2, 8), margin};
}

Contest::Contest(const Clip& clip, int rate_multiple, const TrackPlan& plan, bool fast)
    : wanted_(static_cast<Eigen::Index>(plan.wanted)),
      masked_(masked_steps(clip, rate_multiple)),
      claims_(claims_on(plan.timeline, plan.speakers,
                        clip.start / (Eigen::Index{kStepSamples} * rate_multiple),
                        frame_count(clip.samples.size(), rate_multiple) / kFramesPerStep)) {
  for (Eigen::Index speaker = 0; speaker < claims_.cols(); ++speaker) {
    const auto known = plan.voices.find(plan.speakers[speaker]);
    for (const Steps steps :
         stretches_of(speaker, masked_.widened(kSeamSteps, claims_.rows()), kContextSteps))
      bids_.push_back({speaker, known == plan.voices.end() ? nullptr : &known->second.impl(), steps});
  }
  if (bids_.empty()) return;
  const Analysis mixture = Analysis::of(clip.samples, rate_multiple, !fast);
  for (Bid& bid : bids_) {
    bid.logits = bid.voice != nullptr
                     ? clip_logits(clip.samples, mixture.features, bid.steps, *bid.voice)
                     : Matrix::Constant(bid.steps.count(), kStepFeatures, kUnknownVoiceLogit);
  }
  for (Bid& bid : bids_) {
    bid.masks = plain_masks(bid.logits);
    if (!fast && bid.voice != nullptr && bid.voice->model.impl().networks->refiner) refine_bid(bid, mixture);
  }
}

std::optional<StepMasks> Contest::masks_at(Eigen::Index speaker, Eigen::Index step) const {
  using Weights = Eigen::Array<float, 1, kStepFeatures>;
  if (claims_(step, speaker) <= 0) return {};
  const float fade = std::min(claims_.row(step).sum() * (2 / kDoubtWeight), 1.F);
  if (!is_contested(step, speaker)) return StepMasks::Constant(fade);
  // Each mask is split into its part from 0 to 1 and the excess, and both are scaled by the claim.
  Weights own_weights = Weights::Zero();
  Weights all_weights = Weights::Constant(1e-20F);
  StepMasks own_excess = StepMasks::Zero();
  StepMasks all_excess = StepMasks::Zero();
  for (const Bid& bid : bids_) {
    const float claim = claims_(step, bid.speaker);
    if (claim <= 0 || !bid.steps.has(step)) continue;
    const StepMasks masks = bid.masks.row(step - bid.steps.first);
    const Weights share = masks.real().max(0.F).min(1.F);
    const Weights weights = claim * (share + 1e-3F);
    const StepMasks excess = claim * (masks - share);
    all_weights += weights;
    all_excess += excess;
    if (bid.speaker != speaker) continue;
    own_weights = weights;
    own_excess = excess;
  }
  return StepMasks(fade * (own_excess + (1.F - all_excess) * (own_weights / all_weights)));
}

bool Contest::is_contested(Eigen::Index step, Eigen::Index speaker) const {
  return claims_(step, speaker) > 0 && (claims_.row(step).array() > 0).count() > 1;
}

bool Contest::needs_deciding(Eigen::Index step, Eigen::Index speaker) const {
  return is_contested(step, speaker) && claims_.row(step).head(wanted_).maxCoeff() > 0;
}

std::vector<Steps> Contest::stretches_of(Eigen::Index speaker, Steps within, Eigen::Index context) const {
  std::vector<Steps> stretches;
  for (Eigen::Index step = within.first; step < within.end; ++step) {
    if (!needs_deciding(step, speaker)) continue;
    const Steps heard = Steps{step, step + 1}.widened(context, claims_.rows());
    if (stretches.empty() || heard.first > stretches.back().end) stretches.push_back(heard);
    stretches.back().end = heard.end;
  }
  return stretches;
}

Matrix Contest::rivals_of(const Bid& bid) const {
  Matrix rivals = Matrix::Constant(bid.logits.rows(), kStepFeatures, kAbsentLogit);
  for (const Bid& other : bids_) {
    if (other.speaker == bid.speaker) continue;
    for (auto step = std::max(bid.steps.first, other.steps.first);
         step < std::min(bid.steps.end, other.steps.end); ++step) {
      if (is_contested(step, bid.speaker) && claims_(step, other.speaker) <= 0) continue;
      rivals.row(step - bid.steps.first) =
          rivals.row(step - bid.steps.first).cwiseMax(other.logits.row(step - other.steps.first));
    }
  }
  return rivals;
}

void Contest::refine_bid(Bid& bid, const Analysis& mixture) const {
  const Matrix rivals = rivals_of(bid);
  const Eigen::Index first = bid.steps.first;
  const Patches patches(mixture, bid.logits, rivals, first);
  for (const Steps steps :
       stretches_of(bid.speaker, {std::max(first, masked_.first), std::min(bid.steps.end, masked_.end)}, 0))
    refine(bid.voice->model.impl(), patches, {steps.first - first, steps.end - first}, bid.masks);
}

}  // namespace earshot::extract
