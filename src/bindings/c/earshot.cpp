#include "earshot/earshot.h"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "bindings/common/borrowed_source.hpp"
#include "bindings/common/tracks.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/error.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/pipeline/annotation.hpp"

struct earshot_options {
  earshot::enhance::Options enhance;
  earshot::pipeline::Options pipeline;
  earshot::Progress progress;
};

struct earshot_stream {
  earshot::enhance::Enhancer enhancer;
  int channels;
  float speech_probability = 0;
};

struct earshot_timeline {
  earshot::pipeline::Annotation annotation;
  std::vector<earshot_turn> turns;
  std::vector<double> azimuths_deg;  ///< One for each speaker.
  std::vector<earshot::Audio> tracks;
  std::vector<earshot_audio> track_views;
};

struct earshot_voice {
  earshot::extract::Voice voice;
};

struct earshot_embedding {
  earshot::speaker::Embedding embedding;
};

namespace earshot::bindings {
namespace {

struct OwnedAudio : earshot_audio {
  Audio audio;
};

thread_local std::array<char, 1024> last_error;

earshot_status failed(earshot_status status, const char* message) {
  static_cast<void>(std::snprintf(last_error.data(), last_error.size(), "%s", message));
  return status;
}

template <class Call>
earshot_status guarded(const Call& call) try {
  call();
  return EARSHOT_OK;
} catch (const Cancelled& error) {
  return failed(EARSHOT_CANCELLED, error.what());
} catch (const Error& error) {
  return failed(EARSHOT_INVALID, error.what());
} catch (const std::bad_alloc&) {
  return failed(EARSHOT_NO_MEMORY, "out of memory");
} catch (const std::exception& error) {
  return failed(EARSHOT_INTERNAL, error.what());
} catch (const abi::__forced_unwind&) {
  throw;  // no exception, but pthread_cancel at work
} catch (...) {
  return failed(EARSHOT_INTERNAL, "an unknown exception");
}

template <class Value>
Value* given(Value* pointer, const char* name) {
  if (pointer == nullptr) throw Error(std::string(name) + " is NULL");
  return pointer;
}

/// Sets `handle` to a new copy of what `make` returns.
template <class Handle, class Make>
earshot_status create(Handle** handle, const Make& make) {
  return guarded([&] {
    *given(handle, "the place for the result") = nullptr;
    *handle = new auto(make());
  });
}

const earshot_options& or_defaults(const earshot_options* options) {
  static const earshot_options defaults;
  return options != nullptr ? *options : defaults;
}

int whole(double value) {
  if (!(std::abs(value) < 1e9) || value != std::floor(value))
    throw Error("the option is " + std::to_string(value) + "; it must be a small whole number");
  return static_cast<int>(value);
}

BorrowedSource source_of(const earshot_audio* audio) {
  if (given(audio, "the audio")->frames > 0) given(audio->samples, "the pointer to the samples");
  return {audio->samples, audio->frames, {audio->rate_hz, audio->channels}};
}

earshot_audio view_of(const Audio& audio) {
  return {audio.samples.data(), static_cast<std::size_t>(audio.frames()), audio.format.sample_rate_hz,
          audio.format.channels};
}

AudioSink fill(float* output) {
  return [output](std::span<const float> block) mutable {
    if (!block.empty()) output = std::ranges::copy(block, given(output, "the output")).out;
  };
}

earshot_timeline timeline_of(const earshot_audio& audio, Separation found) {
  earshot_timeline result{.annotation = {.timeline = found.diarization.timeline,
                                         .seconds = static_cast<double>(audio.frames) / audio.rate_hz},
                          .tracks = std::move(found.tracks)};
  const std::vector<std::string> names = speakers_of(found.diarization.timeline);
  const auto index_of = [&](const std::string& name) {
    return std::ranges::find(names, name) - names.begin();
  };
  for (const Turn& turn : found.diarization.timeline)
    result.turns.push_back({turn.start_s, turn.end_s, static_cast<int>(index_of(turn.speaker))});
  result.azimuths_deg.resize(names.size(), NAN);
  for (const diarize::Speaker& speaker : found.diarization.speakers) {
    if (index_of(speaker.name) < std::ssize(names))
      result.azimuths_deg[index_of(speaker.name)] = speaker.azimuth_deg.value_or(NAN);
  }
  std::ranges::transform(result.tracks, std::back_inserter(result.track_views), view_of);
  return result;
}

template <class Value>
const Value* hand_out(const std::vector<Value>* values, std::size_t* count) {
  if (count != nullptr) *count = values != nullptr ? values->size() : 0;
  return values != nullptr ? values->data() : nullptr;
}

}  // namespace

extern "C" {

const char* earshot_last_error() { return last_error.data(); }

const char* earshot_version() { return EARSHOT_VERSION; }

earshot_status earshot_read(const char* path, earshot_audio** audio) {
  return create(audio, [&] {
    Audio read = read_audio(given(path, "the path"));
    return OwnedAudio{view_of(read), std::move(read)};
  });
}

void earshot_audio_destroy(earshot_audio* audio) { delete static_cast<OwnedAudio*>(audio); }

earshot_status earshot_write(const char* path, const earshot_audio* audio) {
  return guarded([&] {
    BorrowedSource source = source_of(audio);
    write_all(given(path, "the path"), source);
  });
}

earshot_status earshot_options_create(earshot_options** options) {
  return create(options, [] { return earshot_options(); });
}

void earshot_options_destroy(earshot_options* options) { delete options; }

earshot_status earshot_options_set(earshot_options* options, int option, double value) {
  return guarded([&] {
    pipeline::Options& pipeline = given(options, "the handle of the options")->pipeline;
    switch (option) {
      case EARSHOT_THREADS:
        options->enhance.threads = pipeline.threads = whole(value);
        break;
      case EARSHOT_MAX_ATTENUATION_DB:
        options->enhance.max_attenuation_db = value;
        break;
      case EARSHOT_DEREVERB:
        options->enhance.dereverb = value != 0;
        break;
      case EARSHOT_SPEAKERS:
        pipeline.spatial.speakers = whole(value);
        break;
      case EARSHOT_MIN_SPEAKERS:
        pipeline.range.least = whole(value);
        break;
      case EARSHOT_MAX_SPEAKERS:
        pipeline.range.most = whole(value);
        break;
      case EARSHOT_FAST:
        pipeline.fast = whole(value) != 0;
        break;
      default:
        throw Error("there is no option " + std::to_string(option));
    }
  });
}

earshot_status earshot_options_set_array(earshot_options* options, const char* array) {
  return guarded([&] {
    given(options, "the handle of the options")->pipeline.dictionary =
        diarize::array_named(given(array, "the array"));
  });
}

earshot_status earshot_options_set_progress(earshot_options* options, earshot_progress progress,
                                            void* context) {
  return guarded([&] {
    given(options, "the handle of the options")->progress = [=](double share) {
      return progress == nullptr || progress(share, context) == 0;
    };
  });
}

earshot_status earshot_stream_create(int rate_hz, int channels, const earshot_options* options,
                                     earshot_stream** stream) {
  return create(stream, [&] {
    return earshot_stream{enhance::Enhancer({rate_hz, channels}, or_defaults(options).enhance), channels};
  });
}

void earshot_stream_destroy(earshot_stream* stream) { delete stream; }

earshot_status earshot_stream_process(earshot_stream* stream, const float* input, float* output,
                                      size_t frames) {
  return guarded([&] {
    const std::size_t count = frames * given(stream, "the stream")->channels;
    if (count == 0) return;
    stream->enhancer.process({given(input, "the input"), count}, {given(output, "the output"), count},
                             [stream](float probability) { stream->speech_probability = probability; });
  });
}

earshot_status earshot_stream_set_max_attenuation(earshot_stream* stream, float decibels) {
  return guarded([&] { given(stream, "the stream")->enhancer.set_max_attenuation_db(decibels); });
}

earshot_status earshot_stream_reset(earshot_stream* stream) {
  return guarded([&] {
    given(stream, "the stream")->enhancer.reset();
    stream->speech_probability = 0;
  });
}

int earshot_stream_latency(const earshot_stream* stream) {
  return stream != nullptr ? stream->enhancer.latency_frames() : 0;
}

float earshot_stream_speech_probability(const earshot_stream* stream) {
  return stream != nullptr ? stream->speech_probability : 0;
}

earshot_status earshot_enhance(const earshot_audio* noisy, const earshot_options* options, float* output) {
  return guarded([&] {
    BorrowedSource source = source_of(noisy);
    enhance::enhance(source, fill(output), or_defaults(options).enhance, or_defaults(options).progress);
  });
}

earshot_status earshot_diarize(const earshot_audio* audio, const earshot_options* options,
                               earshot_timeline** timeline) {
  return create(timeline, [&] {
    BorrowedSource source = source_of(audio);
    return timeline_of(
        *audio, {pipeline::diarize(source, or_defaults(options).pipeline, or_defaults(options).progress)});
  });
}

earshot_status earshot_separate(const earshot_audio* audio, const earshot_options* options,
                                earshot_timeline** timeline) {
  return create(timeline, [&] {
    BorrowedSource source = source_of(audio);
    return timeline_of(*audio,
                       separate_all(source, or_defaults(options).pipeline, or_defaults(options).progress));
  });
}

earshot_status earshot_detect_speech(const earshot_audio* audio, const earshot_options* options,
                                     earshot_timeline** timeline) {
  return create(timeline, [&] {
    BorrowedSource source = source_of(audio);
    const earshot_options& chosen = or_defaults(options);
    const speaker::Activity activity =
        speaker::detect_speech(source, {chosen.pipeline.fast, chosen.pipeline.threads}, chosen.progress);
    Timeline turns;
    for (const speaker::Interval& part : activity.speech)
      turns.push_back({part.start_s, part.end_s, "speech"});
    for (const speaker::Interval& part : activity.overlap)
      turns.push_back({part.start_s, part.end_s, "overlap"});
    return timeline_of(*audio, {{.timeline = turns}});
  });
}

void earshot_timeline_destroy(earshot_timeline* timeline) { delete timeline; }

earshot_status earshot_timeline_write(const earshot_timeline* timeline, const char* transcript,
                                      const char* path) {
  return guarded([&] {
    pipeline::Annotation annotation = given(timeline, "the timeline")->annotation;
    annotation.recording = std::filesystem::path(given(path, "the path")).stem().string();
    if (transcript != nullptr)
      annotation.transcript =
          pipeline::assign_speakers(pipeline::read_transcript(transcript), annotation.timeline);
    pipeline::write_annotation(path, annotation);
  });
}

const earshot_turn* earshot_timeline_turns(const earshot_timeline* timeline, size_t* count) {
  return hand_out(timeline != nullptr ? &timeline->turns : nullptr, count);
}

int earshot_timeline_speakers(const earshot_timeline* timeline) {
  return timeline != nullptr ? static_cast<int>(timeline->azimuths_deg.size()) : 0;
}

double earshot_timeline_azimuth(const earshot_timeline* timeline, int speaker) {
  return speaker >= 0 && speaker < earshot_timeline_speakers(timeline) ? timeline->azimuths_deg[speaker]
                                                                       : NAN;
}

const earshot_audio* earshot_timeline_track(const earshot_timeline* timeline, int speaker) {
  const bool is_kept = timeline != nullptr && speaker >= 0 && speaker < std::ssize(timeline->track_views);
  return is_kept ? &timeline->track_views[speaker] : nullptr;
}

earshot_status earshot_voice_create(const earshot_audio* enrolment, earshot_voice** voice) {
  return create(voice, [&] {
    BorrowedSource source = source_of(enrolment);
    return earshot_voice{extract::Voice(read_all(source))};
  });
}

void earshot_voice_destroy(earshot_voice* voice) { delete voice; }

earshot_status earshot_extract(const earshot_audio* mixture, const earshot_voice* voice,
                               const earshot_options* options, float* output, earshot_presence* presence) {
  return guarded([&] {
    BorrowedSource source = source_of(mixture);
    const extract::Presence found =
        pipeline::extract_voice(source, given(voice, "the voice")->voice, fill(output),
                                or_defaults(options).pipeline, or_defaults(options).progress);
    if (presence != nullptr) *presence = {found.probability, found.seconds()};
  });
}

earshot_status earshot_embed(const earshot_audio* audio, const earshot_options* options,
                             earshot_embedding** embedding) {
  return create(embedding, [&] {
    BorrowedSource source = source_of(audio);
    const earshot_options& chosen = or_defaults(options);
    return earshot_embedding{speaker::embed(
        source, {.fast = chosen.pipeline.fast, .threads = chosen.pipeline.threads}, chosen.progress)};
  });
}

void earshot_embedding_destroy(earshot_embedding* embedding) { delete embedding; }

const float* earshot_embedding_values(const earshot_embedding* embedding, size_t* count) {
  return hand_out(embedding != nullptr ? &embedding->embedding.values : nullptr, count);
}

earshot_status earshot_same_speaker(const earshot_embedding* first, const earshot_embedding* second,
                                    double* probability) {
  return guarded([&] {
    *given(probability, "the place for the result") = speaker::same_speaker_probability(
        given(first, "the first embedding")->embedding, given(second, "the second embedding")->embedding);
  });
}

}  // extern "C"

}  // namespace earshot::bindings
