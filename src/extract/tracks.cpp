#include "extract/tracks.hpp"
#include "core/check.hpp"
#include "extract/contest.hpp"
#include "extract/model.hpp"
#include "extract/track_output.hpp"

namespace earshot::extract {
namespace {

/// The middle of a clip for each wanted speaker; empty for one who is silent in it.
std::vector<std::vector<float>> split_clip(const Clip& clip, int rate_multiple, const TrackPlan& plan,
                                           bool fast) {
  const Contest contest(clip, rate_multiple, plan, fast);
  std::vector<std::vector<float>> tracks(plan.wanted);
  for (Eigen::Index speaker = 0; speaker < std::ssize(tracks); ++speaker) {
    if (!contest.includes(speaker)) continue;
    const std::vector<float> samples = apply_masks(clip.samples, rate_multiple, contest.masks_of(speaker));
    append_to(tracks[speaker])(std::span(samples).subspan(clip.lead, clip.kept));
  }
  return tracks;
}

}  // namespace

void write_tracks(AudioSource& recording, const TrackPlan& plan, const TrackSink& sink,
                  const Options& options, const Progress& progress) {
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
    return [&outputs, kept = clip.kept, tracks = split_clip(clip, layout.rate_multiple, plan, options.fast)] {
      const std::vector<float> silence(kept);
      for (std::size_t speaker = 0; speaker < outputs.size(); ++speaker)
        outputs[speaker].push(tracks[speaker].empty() ? silence : tracks[speaker]);
    };
  };
  recording.rewind();
  for_each_clip(recording, layout, options.threads, work, progress, [&](std::int64_t frames) {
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
  write_tracks(recording, {timeline, voices, speakers, speakers.size()}, sink, options, progress);
}

}  // namespace earshot::extract
