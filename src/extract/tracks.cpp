#include <algorithm>

#include "core/check.hpp"
#include "extract/clip.hpp"
#include "extract/model.hpp"
#include "extract/track_output.hpp"
#include "extract/tracks.hpp"

namespace earshot::extract {
namespace {

/// A timeline's edges are not exact. For this long around a turn its speaker may still be talking, and the
/// extractor decides.
constexpr double kDoubtS = 0.45;
/// Against a speaker whose turn it is, just outside one's own turn.
constexpr float kDoubtWeight = 0.35F;
/// What the extractor hears on each side of the steps that it decides.
constexpr Eigen::Index kContextSteps = 40;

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

/// One speaker's claim on each band: where someone else has a claim too, only on what sounds like their
/// voice.
Matrix band_claims(const Clip& clip, const Matrix& features, const Matrix& claims, Eigen::Index speaker,
                   const Voice* voice) {
  const Eigen::Index steps = features.rows();
  const auto contested = [&](Eigen::Index step) {
    return claims(step, speaker) > 0 && (claims.row(step).array() > 0).count() > 1;
  };
  Matrix bands = claims.col(speaker).replicate(1, kStepFeatures);
  for (Eigen::Index first = 0; first < steps; ++first) {
    if (!contested(first)) continue;
    Eigen::Index last = first;
    for (Eigen::Index step = first; step < std::min(steps, last + 2 * kContextSteps); ++step)
      last = contested(step) ? step : last;
    const Eigen::Index from = std::max<Eigen::Index>(first - kContextSteps, 0);
    const Eigen::Index count = std::min(last + 1 + kContextSteps, steps) - from;
    const Matrix masks = voice != nullptr ? voice_masks(clip.samples, features, from, count, *voice)
                                          : Matrix::Constant(count, kStepFeatures, 0.3F);
    for (; first <= last; ++first) {
      if (contested(first)) bands.row(first).array() *= masks.row(first - from).array() + 1e-3F;
    }
  }
  return bands;
}

/// The middle of a clip for each wanted speaker; empty for one who is silent in it.
std::vector<std::vector<float>> split_clip(const Clip& clip, int rate_multiple, const TrackPlan& plan) {
  const Matrix features = spectral_features(band_powers(clip.samples, rate_multiple));
  const Matrix claims =
      claims_on(plan.timeline, plan.speakers, clip.start / (kStepSamples * rate_multiple), features.rows());
  std::vector<Matrix> bands(plan.speakers.size());
  Matrix total = Matrix::Constant(features.rows(), kStepFeatures, 1e-20F);
  for (Eigen::Index speaker = 0; speaker < claims.cols(); ++speaker) {
    if (claims.col(speaker).maxCoeff() <= 0) continue;
    const auto voice = plan.voices.find(plan.speakers[speaker]);
    total += bands[speaker] =
        band_claims(clip, features, claims, speaker, voice == plan.voices.end() ? nullptr : &voice->second);
  }
  // The shares sum to 1, so the tracks add up to the mixture, until all claims fade.
  const Eigen::ArrayXf gate = (claims.rowwise().sum().array() * (2 / kDoubtWeight)).min(1.F);
  std::vector<std::vector<float>> tracks(plan.wanted);
  for (std::size_t speaker = 0; speaker < plan.wanted; ++speaker) {
    if (bands[speaker].size() == 0) continue;
    const std::vector<float> samples =
        apply_masks(clip.samples, rate_multiple, (bands[speaker].array() / total.array()).colwise() * gate);
    append_to(tracks[speaker])(std::span(samples).subspan(clip.lead, clip.kept));
  }
  return tracks;
}

}  // namespace

void write_tracks(AudioSource& recording, const TrackPlan& plan, const TrackSink& sink, int threads,
                  const Progress& progress) {
  if (plan.wanted == 0) return;
  const int rate_hz = recording.format().checked().sample_rate_hz;
  const ClipLayout layout =
      clip_layout(plan.voices.empty() ? Model() : plan.voices.begin()->second.impl().model, rate_hz);
  std::vector<TrackOutput> outputs;
  outputs.reserve(plan.wanted);
  for (std::size_t speaker = 0; speaker < plan.wanted; ++speaker) {
    outputs.emplace_back(layout.rate_multiple, rate_hz,
                         [&sink, speaker](std::span<const float> samples) { sink(speaker, samples); });
  }
  const auto work = [&](const Clip& clip) -> std::function<void()> {
    return [&outputs, kept = clip.kept, tracks = split_clip(clip, layout.rate_multiple, plan)] {
      const std::vector<float> silence(kept);
      for (std::size_t speaker = 0; speaker < outputs.size(); ++speaker)
        outputs[speaker].push(tracks[speaker].empty() ? silence : tracks[speaker]);
    };
  };
  recording.rewind();
  for_each_clip(recording, layout, threads, work, progress, [&](std::int64_t frames) {
    for (TrackOutput& output : outputs) output.end_at(frames);
  });
  for (TrackOutput& output : outputs) output.finish();
}

void separate(AudioSource& recording, const Timeline& timeline, const Voices& voices, const TrackSink& sink,
              const Options& options, const Progress& progress) {
  const std::vector<std::string> speakers = checked_speakers(timeline);
  for (const auto& entry : voices) {
    if (&entry.second.impl().model.impl() != &voices.begin()->second.impl().model.impl())
      fail("the voices must be of one model");
  }
  write_tracks(recording, {timeline, voices, speakers, speakers.size()}, sink, options.threads, progress);
}

}  // namespace earshot::extract
