#include "extract/separation/tracks.hpp"
#include "core/check.hpp"
#include "core/checked_speakers.hpp"
#include "extract/model.hpp"
#include "extract/separation/timeline_masks.hpp"
#include "extract/separation/write_clips.hpp"

namespace earshot::extract {

void write_tracks(AudioSource& recording, const TrackPlan& plan, const TrackSink& sink,
                  const Options& options, const Progress& progress) {
  if (plan.wanted == 0) return;
  const Model model = plan.voices.empty() ? Model() : plan.voices.begin()->second.impl().model;
  const int multiple = rate_multiple_for(model.impl(), recording.format().checked().sample_rate_hz);
  recording.rewind();
  write_clips(recording,
              {multiple, TimelineMasks::layout(multiple, plan.wanted), plan.wanted, options.threads}, sink,
              progress, [&](const Clip& clip) {
                const TimelineMasks by_timeline(clip, multiple, plan, options.fast);
                return apply_masks(clip, multiple, plan.wanted, [&](std::size_t speaker, Eigen::Index step) {
                  return by_timeline.masks_at(static_cast<Eigen::Index>(speaker), step);
                });
              });
}

void separate(AudioSource& recording, const Timeline& timeline, const Voices& voices, const TrackSink& sink,
              const Options& options, const Progress& progress) {
  const std::vector<std::string> speakers = checked_speakers(timeline);
  for (const auto& entry : voices) {
    if (entry.second.impl().model != voices.begin()->second.impl().model)
      fail("the voices must be of one model");
  }
  write_tracks(recording, {timeline, voices, speakers, speakers.size()}, sink, options, progress);
}

}  // namespace earshot::extract
