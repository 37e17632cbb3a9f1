#include "extract/separation/write_clips.hpp"

#include "core/dsp/trimmed_sink.hpp"
#include "core/io/mono_source.hpp"
#include "extract/separation/clip.hpp"

namespace earshot::extract {
namespace {

/// Takes a track from the working rate back to the recording's rate and length.
class TrackOutput {
 public:
  TrackOutput(int rate_multiple, int rate_hz, AudioSink sink)
      : resampler_({rate_multiple * kRateHz, 1}, rate_hz), sink_(std::move(sink), 0) {}

  void push(std::span<const float> samples) { sink_(resampler_.process(samples)); }
  void end_at(std::int64_t frames) { sink_.end_at(frames); }
  void finish() {
    sink_(resampler_.finish());
    sink_(std::vector<float>(sink_.missing()));  // two changes of rate may round the length down
  }

 private:
  Resampler resampler_;
  TrimmedSink sink_;
};

}  // namespace

void write_clips(AudioSource& recording, const ClipPlan& plan, const TrackSink& sink,
                 const Progress& progress, const ClipSplitter& split) {
  std::vector<TrackOutput> outputs;
  outputs.reserve(plan.tracks);
  for (std::size_t track = 0; track < plan.tracks; ++track) {
    outputs.emplace_back(plan.rate_multiple, recording.format().sample_rate_hz,
                         [&sink, track](std::span<const float> samples) { sink(track, samples); });
  }
  MonoSource mono(recording, plan.rate_multiple * kRateHz, [&](std::int64_t frames) {
    for (TrackOutput& output : outputs) output.end_at(frames);
  });
  for_each_clip(mono, plan.layout, std::min(plan.threads, kMaxThreads), progress,
                [&](const Clip& clip) -> HandOn {
                  return [&outputs, tracks = split(clip)] {
                    for (std::size_t track = 0; track < outputs.size(); ++track)
                      outputs[track].push(tracks[track]);
                  };
                });
  for (TrackOutput& output : outputs) output.finish();
}

}  // namespace earshot::extract
