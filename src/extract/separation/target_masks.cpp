#include "extract/separation/target_masks.hpp"

#include <algorithm>

#include "extract/separation/masks.hpp"
#include "speaker/detection/segmentation.hpp"

namespace earshot::extract {
namespace {

using Eigen::Index;

/// One decision fades into the next over this many steps each way: 160 ms in all.
constexpr Index kFadeSteps = 2;
constexpr Index kDecisions = static_cast<Index>(Decision::kByTimeline) + 1;

Matrix shares_of(std::span<const Decision> decisions, std::int64_t first_step, Index steps) {
  Matrix counts = Matrix::Zero(steps, kDecisions);
  for (Index step = 0; step < steps; ++step) {
    for (Index near = step - kFadeSteps; near <= step + kFadeSteps; ++near) {
      const auto frame =
          static_cast<Index>((start_of_step_s(first_step + near) + kStepS / 2) / speaker::kFrameS);
      const Decision decision = decisions[std::clamp<Index>(frame, 0, std::ssize(decisions) - 1)];
      ++counts(step, static_cast<Index>(decision));
    }
  }
  return counts / (2 * kFadeSteps + 1);
}

}  // namespace

TargetMasks::TargetMasks(const Clip& clip, int rate_multiple, std::span<const Decision> decisions,
                         const Voice::Impl& voice, bool fast)
    : masked_(masked_steps(clip, rate_multiple)),
      shares_(shares_of(decisions, clip.start / (Index{kStepSamples} * rate_multiple),
                        frame_count(clip.samples.size(), rate_multiple) / kFramesPerStep)) {
  std::vector<Steps> stretches;
  for (Index step = masked_.first; step < masked_.end; ++step) {
    if (extracted_share(step) <= 0) continue;
    if (stretches.empty() || step > stretches.back().end + 2L * kRestReachSteps) stretches.push_back({step});
    stretches.back().end = step + 1;
  }
  if (stretches.empty()) return;
  const bool refines = !fast && voice.model.impl().networks->refiner;
  const Analysis mixture = Analysis::of(clip.samples, rate_multiple, refines);
  masks_.resize(masked_.count(), kStepFeatures);
  for (const Steps needed : stretches) extract(clip, mixture, needed, voice, refines);
}

void TargetMasks::extract(const Clip& clip, const Analysis& mixture, Steps needed, const Voice::Impl& voice,
                          bool refines) {
  const Model::Impl& model = voice.model.impl();
  Steps heard = needed.widened(reach_steps(model), shares_.rows());
  heard.first -= heard.first % kRestSteps;
  // A swap comes before the later passes, so that they start from the right voice.
  Matrix logits = clip_logits(clip.samples, mixture.features, heard, voice);
  for (Index step = heard.first; step < heard.end; ++step) {
    if (const float swapped = share(step, Decision::kSwap); swapped > 0)
      logits.row(step - heard.first) *= 1 - 2 * swapped / extracted_share(step);
  }
  ComplexArray masks = plain_masks(logits);
  const Steps within{needed.first - heard.first, needed.end - heard.first};
  if (refines) {
    const Matrix interferer_logits =
        rest_logits(model, mixture.features.middleRows(heard.first, heard.count()), logits);
    refine(model, Patches(mixture, logits, interferer_logits, heard.first), within, masks);
  }
  masks_.middleRows(needed.first - masked_.first, needed.count()) =
      masks.middleRows(within.first, within.count());
}

std::optional<StepMasks> TargetMasks::masks_at(Index step, std::optional<StepMasks> by_timeline) const {
  const float timeline_share = by_timeline ? share(step, Decision::kByTimeline) : 0;
  if (timeline_share + share(step, Decision::kBoth) + extracted_share(step) <= 0) return {};
  StepMasks masks = StepMasks::Constant(share(step, Decision::kBoth));
  if (by_timeline) masks += timeline_share * *by_timeline;
  if (extracted_share(step) > 0) masks += extracted_share(step) * masks_.row(step - masked_.first);
  return masks;
}

}  // namespace earshot::extract
