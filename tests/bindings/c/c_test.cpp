#include <cmath>
#include <thread>

#include "earshot/core/files.hpp"
#include "earshot/earshot.h"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/pipeline/diarize.hpp"
#include "support/support.hpp"

namespace earshot {
namespace {

/// Converts to the handle, and with `out` to the place for it.
template <class Handle, void (*kDestroy)(Handle*)>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { kDestroy(handle_); }
  operator Handle*() const { return handle_; }
  Handle** out() { return &handle_; }

 private:
  Handle* handle_ = nullptr;
};
using Options = Owned<earshot_options, earshot_options_destroy>;
using Stream = Owned<earshot_stream, earshot_stream_destroy>;
using Turns = Owned<earshot_timeline, earshot_timeline_destroy>;

/// A recording as both interfaces take it.
struct Both {
  Audio audio;
  earshot_audio view{audio.samples.data(), static_cast<std::size_t>(audio.frames()),
                     audio.format.sample_rate_hz, audio.format.channels};
  MemorySource source{audio};
};

Audio mixture() {
  Audio audio = excerpt(speech(Talker::kReader), 0, 3);
  eval::mix_into(audio.samples, excerpt(speech(Talker::kWoman), 0, 3).samples);
  return audio;
}

std::vector<float> samples_of(const earshot_audio* audio) {
  return {audio->samples, audio->samples + audio->frames * audio->channels};
}

void expect_refusal(earshot_status status, const std::string& words) {
  EXPECT_EQ(status, EARSHOT_INVALID) << words;
  EXPECT_THAT(earshot_last_error(), HasSubstr(words));
}

class C : public InScratchFolder {
 protected:
  C() { EXPECT_EQ(earshot_options_create(options.out()), EARSHOT_OK); }

  Options options;
  Both mixed{mixture()};
  std::vector<float> output = std::vector<float>(mixed.audio.samples.size());
};

TEST_F(C, EnhancesAsTheLibraryDoes) {
  ASSERT_EQ(earshot_options_set(options, EARSHOT_MAX_ATTENUATION_DB, 12), EARSHOT_OK);
  ASSERT_EQ(earshot_options_set(options, EARSHOT_DEREVERB, 1), EARSHOT_OK);
  ASSERT_EQ(earshot_enhance(&mixed.view, options, output.data()), EARSHOT_OK);
  EXPECT_EQ(output, enhance::enhance(mixed.audio, {.max_attenuation_db = 12, .dereverb = true}).samples);
}

TEST_F(C, StreamsAsTheLibraryDoes) {
  enhance::Enhancer enhancer({16000, 2}, {.max_attenuation_db = 12});
  std::vector<float> expected(output.size());
  float probability = 0;
  enhancer.process(mixed.audio.samples, expected, [&](float latest) { probability = latest; });

  Stream stream;
  ASSERT_EQ(earshot_stream_create(16000, 2, nullptr, stream.out()), EARSHOT_OK);
  ASSERT_EQ(earshot_stream_process(stream, mixed.view.samples, output.data(), 1000), EARSHOT_OK);
  ASSERT_EQ(earshot_stream_set_max_attenuation(stream, 12), EARSHOT_OK);
  ASSERT_EQ(earshot_stream_reset(stream), EARSHOT_OK);
  ASSERT_EQ(earshot_stream_process(stream, mixed.view.samples, output.data(), output.size() / 2), EARSHOT_OK);
  EXPECT_EQ(output, expected);
  EXPECT_EQ(earshot_stream_speech_probability(stream), probability);
  EXPECT_EQ(earshot_stream_latency(stream), enhancer.latency_frames());
  expect_refusal(earshot_stream_set_max_attenuation(stream, 61), "61");
}

TEST_F(C, DiarizesAndSeparatesAsTheLibraryDoes) {
  Both meeting{scenes::meeting(scenes::circular_array(8, 0.1), {{Talker::kReader, 40}, {Talker::kWoman, 170}},
                               {{0.5, 3, "1"}, {3, 6, "0"}}, 6)};
  const pipeline::Options same{.dictionary = diarize::array_presets().at("ami"),
                               .spatial = {.speakers = 2, .ring_out_s = diarize::kRingOutForTracksS}};
  const pipeline::Diarization expected = pipeline::diarize(meeting.source, same);
  std::vector<std::vector<float>> tracks(2);
  pipeline::separate(
      meeting.source, expected, [&](std::size_t speaker, auto block) { append_to(tracks[speaker])(block); },
      same);

  ASSERT_EQ(earshot_options_set_array(options, "ami"), EARSHOT_OK);
  ASSERT_EQ(earshot_options_set(options, EARSHOT_SPEAKERS, 2), EARSHOT_OK);
  Turns separated;
  ASSERT_EQ(earshot_separate(&meeting.view, options, separated.out()), EARSHOT_OK);
  std::size_t count = 0;
  const earshot_turn* turns = earshot_timeline_turns(separated, &count);
  Timeline timeline;
  for (const earshot_turn& turn : std::span(turns, count))
    timeline.push_back({turn.start_s, turn.end_s, speakers_of(expected.timeline).at(turn.speaker)});
  EXPECT_EQ(timeline, expected.timeline);
  ASSERT_EQ(earshot_timeline_speakers(separated), 2);
  for (const int speaker : {0, 1})
    EXPECT_EQ(samples_of(earshot_timeline_track(separated, speaker)), tracks[speaker]);
  EXPECT_EQ(earshot_timeline_track(separated, 2), nullptr);

  write_file("words.srt", "1\n00:00:04,000 --> 00:00:05,000\nHello\n");
  ASSERT_EQ(earshot_timeline_write(separated, "words.srt", "labelled.vtt"), EARSHOT_OK);
  EXPECT_THAT(read_file("labelled.vtt"), HasSubstr("<v speaker2>Hello"));

  Turns diarized;
  ASSERT_EQ(earshot_diarize(&meeting.view, options, diarized.out()), EARSHOT_OK);
  EXPECT_NEAR(earshot_timeline_azimuth(diarized, 0), 170, 10);
  EXPECT_NEAR(earshot_timeline_azimuth(diarized, 1), 40, 10);
  EXPECT_TRUE(std::isnan(earshot_timeline_azimuth(diarized, -1)));
  EXPECT_EQ(earshot_timeline_track(diarized, 0), nullptr);
}

TEST_F(C, DetectsSpeechAsTheLibraryDoes) {
  Turns timeline;
  ASSERT_EQ(earshot_detect_speech(&mixed.view, nullptr, timeline.out()), EARSHOT_OK);
  std::size_t count = 0;
  const earshot_turn* turns = earshot_timeline_turns(timeline, &count);
  speaker::Activity found;
  for (const earshot_turn& turn : std::span(turns, count))
    (turn.speaker == 0 ? found.speech : found.overlap).push_back({turn.start_s, turn.end_s});
  const speaker::Activity expected = speaker::detect_speech(mixed.source);
  ASSERT_FALSE(expected.speech.empty());
  EXPECT_EQ(found.speech, expected.speech);
  EXPECT_EQ(found.overlap, expected.overlap);
}

TEST_F(C, ExtractsAndEmbedsAsTheLibraryDoes) {
  const Both reader{excerpt(speech(Talker::kReader), 12, 4)};
  Owned<earshot_voice, earshot_voice_destroy> voice;
  ASSERT_EQ(earshot_voice_create(&reader.view, voice.out()), EARSHOT_OK);
  ASSERT_EQ(earshot_options_set(options, EARSHOT_FAST, 1), EARSHOT_OK);
  earshot_presence presence{};
  ASSERT_EQ(earshot_extract(&mixed.view, voice, options, output.data(), &presence), EARSHOT_OK);
  const extract::Presence same =
      extract::extract(mixed.source, extract::Voice(reader.audio), [](auto) {}, {.fast = true});
  EXPECT_EQ(presence.probability, same.probability);
  EXPECT_EQ(presence.seconds, same.seconds());
  EXPECT_EQ(output, extract::extract(mixed.audio, extract::Voice(reader.audio), {.fast = true}).samples);

  Owned<earshot_embedding, earshot_embedding_destroy> embedding;
  ASSERT_EQ(earshot_embed(&reader.view, options, embedding.out()), EARSHOT_OK);
  const speaker::Embedding expected = speaker::embed(reader.audio, {.fast = true});
  std::size_t count = 0;
  const float* values = earshot_embedding_values(embedding, &count);
  EXPECT_EQ(std::vector(values, values + count), expected.values);
  double probability = 0;
  ASSERT_EQ(earshot_same_speaker(embedding, embedding, &probability), EARSHOT_OK);
  EXPECT_EQ(probability, speaker::same_speaker_probability(expected, expected));
}

TEST_F(C, ReadsWhatItWrites) {
  ASSERT_EQ(earshot_write("a.wav", &mixed.view), EARSHOT_OK);
  Owned<earshot_audio, earshot_audio_destroy> audio;
  ASSERT_EQ(earshot_read("a.wav", audio.out()), EARSHOT_OK);
  EXPECT_EQ(samples_of(audio), mixed.audio.samples);
}

TEST_F(C, NamesWhatItRefuses) {
  earshot_audio* audio = &mixed.view;
  expect_refusal(earshot_read("missing.wav", &audio), "missing.wav");
  EXPECT_EQ(audio, nullptr);
  Stream stream;
  expect_refusal(earshot_stream_create(100, 1, nullptr, stream.out()), "sample rate");
  expect_refusal(earshot_stream_create(16000, 1, nullptr, nullptr), "NULL");
  expect_refusal(earshot_stream_process(nullptr, output.data(), output.data(), 1), "the stream is NULL");
  expect_refusal(earshot_enhance(nullptr, nullptr, output.data()), "the audio is NULL");
  expect_refusal(earshot_enhance(&mixed.view, nullptr, nullptr), "the output is NULL");
  expect_refusal(earshot_options_set(options, 99, 1), "no option 99");
  expect_refusal(earshot_options_set(options, EARSHOT_THREADS, NAN), "whole number");
  expect_refusal(earshot_options_set_array(options, "nowhere"), "respeaker-usb");
  mixed.audio.samples.back() = NAN;
  expect_refusal(earshot_enhance(&mixed.view, nullptr, output.data()), "NaN");
  expect_refusal(earshot_write("a.wav", &mixed.view), "NaN");
  EXPECT_THAT(files_in("."), testing::IsEmpty());
  std::jthread([] { EXPECT_STREQ(earshot_last_error(), ""); }).join();
}

TEST_F(C, IsCancelledByItsCallbackAndLetsNoExceptionOut) {
  int calls = 0;
  earshot_options_set_progress(
      options, [](double, void* count) { return ++*static_cast<int*>(count); }, &calls);
  EXPECT_EQ(earshot_enhance(&mixed.view, options, output.data()), EARSHOT_CANCELLED);
  EXPECT_EQ(calls, 1);
  earshot_options_set_progress(options, [](double, void*) -> int { throw std::bad_alloc(); }, nullptr);
  EXPECT_EQ(earshot_enhance(&mixed.view, options, output.data()), EARSHOT_NO_MEMORY);
  earshot_options_set_progress(options, [](double, void*) -> int { throw 1; }, nullptr);
  EXPECT_EQ(earshot_enhance(&mixed.view, options, output.data()), EARSHOT_INTERNAL);
}

}  // namespace
}  // namespace earshot
