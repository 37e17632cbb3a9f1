#include "extract/contest.hpp"

#include <algorithm>

#include "extract/masks.hpp"

namespace earshot::extract {
namespace {

/// A timeline's edges are not exact. For this long around a turn its speaker may still be talking, and the
/// extractor decides.
constexpr double kDoubtS = 0.45;
/// Against a speaker whose turn it is, just outside one's own turn.
constexpr float kDoubtWeight = 0.35F;
/// What the extractor hears on each side of the steps that it decides.
constexpr Eigen::Index kContextSteps = 20;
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

Contest::Contest(const Clip& clip, int rate_multiple, const TrackPlan& plan, bool fast) {
  const Analysis mixture = Analysis::of(clip.samples, rate_multiple);
  const Eigen::Index steps = mixture.features.rows();
  claims_ = claims_on(plan.timeline, plan.speakers, clip.start / (kStepSamples * rate_multiple), steps);
  for (Eigen::Index speaker = 0; speaker < claims_.cols(); ++speaker) {
    const auto known = plan.voices.find(plan.speakers[speaker]);
    const Voice* voice = known == plan.voices.end() ? nullptr : &known->second;
    for (const auto& [first, count] : stretches_of(speaker)) {
      bids_.push_back({speaker, voice, first,
                       voice != nullptr ? clip_logits(clip.samples, mixture.features, first, count, *voice)
                                        : Matrix::Constant(count, kStepFeatures, kUnknownVoiceLogit)});
    }
  }
  weights_.setConstant(steps, kStepFeatures, 1e-20F);
  excess_.setZero(steps, kStepFeatures);
  for (Bid& bid : bids_) {
    const bool refines = !fast && bid.voice != nullptr && bid.voice->impl().model.impl().refiner;
    bid.masks = refines ? refined_masks(bid.voice->impl().model, mixture.part(bid.first, bid.logits.rows()),
                                        bid.logits, rivals_of(bid))
                        : plain_masks(bid.logits);
    for_each_claim(bid, [&](Eigen::Index step, const Weights& weights, const Excess& excess) {
      weights_.row(step) += weights.matrix();
      excess_.row(step) += excess;
    });
  }
}

ComplexArray Contest::masks_of(Eigen::Index speaker) const {
  ComplexArray masks = (claims_.col(speaker).array() > 0)
                           .cast<float>()
                           .cast<std::complex<float>>()
                           .replicate(1, kStepFeatures);
  for (const Bid& bid : bids_) {
    if (bid.speaker != speaker) continue;
    for_each_claim(bid, [&](Eigen::Index step, const Weights& weights, const Excess& excess) {
      masks.row(step) = excess + (1.F - excess_.row(step)) * (weights / weights_.row(step).array());
    });
  }
  for (Eigen::Index step = 0; step < masks.rows(); ++step)
    masks.row(step) *= std::min(claims_.row(step).sum() * (2 / kDoubtWeight), 1.F);
  return masks;
}

bool Contest::is_contested(Eigen::Index step, Eigen::Index speaker) const {
  return claims_(step, speaker) > 0 && (claims_.row(step).array() > 0).count() > 1;
}

std::vector<std::pair<Eigen::Index, Eigen::Index>> Contest::stretches_of(Eigen::Index speaker) const {
  std::vector<std::pair<Eigen::Index, Eigen::Index>> stretches;
  for (Eigen::Index step = 0; step < claims_.rows(); ++step) {
    if (!is_contested(step, speaker)) continue;
    const Eigen::Index first = std::max<Eigen::Index>(step - kContextSteps, 0);
    if (stretches.empty() || first > stretches.back().first + stretches.back().second)
      stretches.emplace_back(first, 0);
    stretches.back().second = std::min(step + 1 + kContextSteps, claims_.rows()) - stretches.back().first;
  }
  return stretches;
}

Matrix Contest::rivals_of(const Bid& bid) const {
  Matrix rivals = Matrix::Constant(bid.logits.rows(), kStepFeatures, kAbsentLogit);
  for (const Bid& other : bids_) {
    if (other.speaker == bid.speaker) continue;
    for (auto step = std::max(bid.first, other.first); step < std::min(bid.end(), other.end()); ++step) {
      if (is_contested(step, bid.speaker) && claims_(step, other.speaker) <= 0) continue;
      rivals.row(step - bid.first) =
          rivals.row(step - bid.first).cwiseMax(other.logits.row(step - other.first));
    }
  }
  return rivals;
}

void Contest::for_each_claim(
    const Bid& bid, const std::function<void(Eigen::Index, const Weights&, const Excess&)>& take) const {
  for (Eigen::Index step = bid.first; step < bid.end(); ++step) {
    if (!is_contested(step, bid.speaker)) continue;
    const Excess masks = bid.masks.row(step - bid.first);
    const Weights share = masks.real().max(0.F).min(1.F);
    const float claim = claims_(step, bid.speaker);
    take(step, claim * (share + 1e-3F), claim * (masks - share));
  }
}

}  // namespace earshot::extract
