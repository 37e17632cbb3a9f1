#include "earshot/extract/extractor.hpp"

#include <algorithm>

#include "core/parallel/stages.hpp"
#include "extract/live.hpp"
#include "extract/separation/target_masks.hpp"
#include "extract/separation/timeline_masks.hpp"
#include "extract/separation/write_clips.hpp"
#include "extract/verification/speakers.hpp"
#include "extract/verification/streams.hpp"

namespace earshot::extract {
namespace {

/// A shorter pause does not end a stretch of the person's speech.
constexpr double kMaxPauseS = 0.6;

std::vector<speaker::Interval> speech_found(const speaker::Segmentation& segmentation,
                                            std::span<const Evidence> evidence,
                                            std::span<const Decision> decisions) {
  const auto is_heard = [&](Eigen::Index frame) {
    const Evidence& of = evidence[frame];
    const auto is_passed = [&](int stream) {
      return passes(decisions[frame], stream) && of.activity.at(stream) > 0.5F;
    };
    return of.speaker_count > 0 && ((of.kind == Evidence::Kind::kSurelyPresent && of.speaker_log_odds > 0) ||
                                    is_passed(0) || is_passed(1));
  };
  std::vector<speaker::Interval> speech;
  for (const speaker::Frames& run : speaker::runs_of(std::ssize(decisions), is_heard)) {
    const speaker::Interval interval = interval_of(run, segmentation);
    if (speech.empty() || interval.start_s > speech.back().end_s + kMaxPauseS) speech.push_back(interval);
    speech.back().end_s = interval.end_s;
  }
  return speech;
}

void write_target(AudioSource& mixture, const Timeline& timeline, const Voices& voices,
                  std::span<const Decision> decisions, const AudioSink& sink, const Options& options,
                  const Progress& progress) {
  TrackPlan plan{timeline, voices, speakers_of(timeline), 1};
  std::erase(plan.speakers, kTarget);
  plan.speakers.insert(plan.speakers.begin(), kTarget);
  const Voice::Impl& steering = voices.at(kTarget).impl();
  const int multiple = rate_multiple_for(steering.model.impl(), mixture.format().sample_rate_hz);
  const ClipLayout layout = std::ranges::max(clip_layout(steering.model.impl(), multiple),
                                             TimelineMasks::layout(multiple, 1), {}, &ClipLayout::before);
  const auto only_track = [&sink](std::size_t /*track*/, std::span<const float> samples) { sink(samples); };
  mixture.rewind();
  write_clips(mixture, {multiple, layout, 1, options.threads}, only_track, progress, [&](const Clip& clip) {
    const TimelineMasks by_timeline(clip, multiple, plan, options.fast);
    const TargetMasks masks(clip, multiple, decisions, steering, options.fast);
    return apply_masks(clip, multiple, 1, [&](std::size_t /*track*/, Eigen::Index step) {
      return masks.masks_at(step, by_timeline.masks_at(0, step));
    });
  });
}

}  // namespace

double Presence::seconds() const {
  double sum_s = 0;
  for (const speaker::Interval& interval : speech) sum_s += interval.end_s - interval.start_s;
  return sum_s;
}

Presence extract(AudioSource& mixture, const Voice& voice, const AudioSink& sink, const Options& options,
                 const Progress& progress) {
  if (mixture.is_live()) {
    return extract_live(mixture, sink, progress, [&](AudioSource& window, const AudioSink& result) {
      return extract(window, voice, result, options);
    });
  }
  const Diarized diarized =
      diarize_by_voice(mixture, {.model = voice.model(), .threads = options.threads, .fast = options.fast},
                       stage(progress, 0, 0.35));
  VerifiedSpeakers speakers = verify_speakers(diarized, voice.impl());
  // The person's own turns have the recording's channel, so they steer better than the enrolment.
  Voices voices;
  if (!speakers.timeline.empty())
    voices = estimate_voices(mixture, speakers.timeline, {voice.model(), options.threads},
                             stage(progress, 0.35, 0.4));
  const Voice& steering = voices.try_emplace(kTarget, voice).first->second;
  VerifiedStreams streams = verify_streams(mixture, speakers.evidence, voice.impl(), steering.impl(), options,
                                           stage(progress, 0.4, 0.7));

  Presence presence{.speech =
                        speech_found(diarized.observed.segmentation, speakers.evidence, streams.decisions)};
  if (const std::optional<float> log_odds = std::max(speakers.best_log_odds, streams.log_odds))
    presence.probability = 1 / (1 + std::exp(-*log_odds));
  if (presence.speech.empty()) streams.decisions = {Decision::kSilence};
  write_target(mixture, speakers.timeline, voices, streams.decisions, sink, options, stage(progress, 0.7, 1));
  return presence;
}

Audio extract(const Audio& mixture, const Voice& voice, const Options& options) {
  MemorySource source(mixture);
  Audio result{.format = {mixture.format.sample_rate_hz, 1}};
  result.samples.reserve(mixture.frames());
  extract(source, voice, append_to(result.samples), options);
  return result;
}

}  // namespace earshot::extract
