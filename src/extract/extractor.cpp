#include "earshot/extract/extractor.hpp"

#include <algorithm>

#include "core/parallel/stages.hpp"
#include "extract/model.hpp"
#include "extract/separation/clip.hpp"
#include "extract/separation/tracks.hpp"
#include "extract/separation/write_clips.hpp"

namespace earshot::extract {
namespace {

/// In less, people's turns say too little about their voices.
constexpr double kMinConversationS = 30;
/// With more of its speech overlapped, a timeline cannot be trusted.
constexpr double kMaxOverlapShare = 0.42;

/// A speaker who is this nearly as like the enrolment as the best one is the same person.
constexpr float kSameVoiceShare = 0.8F;

TrackSink only_track(const AudioSink& sink) {
  return [&sink](std::size_t /*track*/, std::span<const float> samples) { sink(samples); };
}

void extract_throughout(AudioSource& mixture, const Voice& voice, const AudioSink& sink,
                        const Options& options, const Progress& progress) {
  const Model::Impl& model = voice.impl().model.impl();
  const int multiple = rate_multiple_for(model, mixture.format().checked().sample_rate_hz);
  write_clips(
      mixture, {multiple, clip_layout(model, multiple), 1, options.threads}, only_track(sink), progress,
      [&](const Clip& clip) {
        return std::vector<std::vector<float>>{extract_clip(clip, multiple, voice.impl(), options.fast)};
      });
}

bool is_conversation(const Timeline& timeline) {
  double spoken_s = 0;
  double covered_s = 0;
  double end_s = 0;
  for (const Turn& turn : timeline) {
    spoken_s += turn.end_s - turn.start_s;
    covered_s += std::max(turn.end_s - std::max(turn.start_s, end_s), 0.0);
    end_s = std::max(end_s, turn.end_s);
  }
  // With one speaker found, the timeline cannot show an overlap.
  return speakers_of(timeline).size() > 1 && end_s >= kMinConversationS &&
         spoken_s - covered_s <= kMaxOverlapShare * covered_s;
}

/// Returns false, with nothing written, unless the mixture is a conversation that `voice` takes part in.
bool extract_from_conversation(AudioSource& mixture, const Voice& voice, const AudioSink& sink,
                               const Options& options, const Progress& progress) {
  const Model& model = voice.impl().model;
  Timeline timeline = find_speakers(
      mixture, {.model = model, .threads = options.threads, .fast = options.fast}, stage(progress, 0, 0.3));
  if (!is_conversation(timeline)) return false;
  const Voices voices = estimate_voices(mixture, timeline, model, stage(progress, 0.3, 0.4), options.threads);
  const auto matches = name_speakers(timeline, voices, {{"wanted", voice}});
  if (matches.empty()) return false;
  // One person may have been taken for two, and none of their speech may be lost.
  const std::string& best = matches.begin()->first;
  const float least = kSameVoiceShare * voice.similarity(voices.at(best));
  for (const auto& [name, heard] : voices) {
    if (voice.similarity(heard) >= least && voice.same_speaker_probability(heard) > 0.5)
      rename_speakers(timeline, {{name, best}});
  }
  std::vector<std::string> speakers = speakers_of(timeline);
  std::iter_swap(speakers.begin(), std::ranges::find(speakers, best));
  write_tracks(mixture, {timeline, voices, speakers, 1}, only_track(sink), options, stage(progress, 0.4, 1));
  return true;
}

}  // namespace

void extract(AudioSource& mixture, const Voice& voice, const AudioSink& sink, const Options& options,
             const Progress& progress) {
  const double seconds =
      static_cast<double>(mixture.frames().value_or(INT64_MAX)) / mixture.format().sample_rate_hz;
  const bool may_be_conversation = !mixture.is_live() && seconds >= kMinConversationS;
  if (may_be_conversation) {
    if (extract_from_conversation(mixture, voice, sink, options, progress)) return;
    mixture.rewind();
  }
  extract_throughout(mixture, voice, sink, options, stage(progress, may_be_conversation ? 0.4 : 0, 1));
}

Audio extract(const Audio& mixture, const Voice& voice, const Options& options) {
  MemorySource source(mixture);
  Audio result{.format = {mixture.format.sample_rate_hz, 1}};
  result.samples.reserve(mixture.frames());
  extract(source, voice, append_to(result.samples), options);
  return result;
}

}  // namespace earshot::extract
