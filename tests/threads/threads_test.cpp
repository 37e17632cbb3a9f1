#include "common/batch.hpp"
#include "earshot/core/files.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/extract/conversation.hpp"
#include "earshot/pipeline/diarize.hpp"
#include "support/support.hpp"

namespace earshot {
namespace {

using Threads = InScratchFolder;

TEST_F(Threads, ABatchSharesItsModelsAndGivesEachFileTheSameResult) {
  const Audio meeting =
      scenes::meeting(scenes::circular_array(4, 0.1), {{Talker::kReader, 60}}, {{0, 2, "0"}}, 2);
  for (const char* name : {"in/a.wav", "in/b.wav", "in/c.wav", "in/d.wav"}) write_audio(name, meeting);
  const extract::Voice voice(speech(Talker::kWoman));
  const apps::BatchOptions options{.inputs = {"in"}, .output = "out/", .threads = 4};
  const int status = apps::run_batch(options, apps::plan_batch(options), [&](apps::Job& job) {
    job.write_audio(
        [&](AudioSource& source, const AudioSink& sink) {
          pipeline::diarize(source, {});
          source.rewind();
          Audio clean{source.format()};
          enhance::enhance(source, append_to(clean.samples));
          sink(extract::extract(clean, voice).samples);
        },
        1);
  });
  ASSERT_EQ(status, 0);
  for (const char* name : {"out/b.wav", "out/c.wav", "out/d.wav"})
    EXPECT_TRUE(read_file(name) == read_file("out/a.wav")) << name;
}

TEST_F(Threads, EachMethodEnhancesAlikeOnAnyNumber) {
  const Audio noisy = scenes::fan_noise({16000, 2}, 3.3);
  for (const auto method : {enhance::Method::kNeural, enhance::Method::kPhase, enhance::Method::kAmplitude}) {
    EXPECT_TRUE(enhance::enhance(noisy, {.method = method, .threads = 3}).samples ==
                enhance::enhance(noisy, {.method = method}).samples);
  }
}

TEST_F(Threads, AMeetingGivesTheSameTurnsAndTracksOnAnyNumber) {
  const std::vector<Position> circle = scenes::circular_array(4, 0.1);
  const Audio meeting =
      scenes::meeting(circle, {{Talker::kReader, 60}, {Talker::kWoman, 200}}, {{0, 4, "0"}, {3, 7, "1"}}, 7);
  for (const auto& dictionary :
       {std::optional<diarize::Dictionary>(), {diarize::MicrophoneArray({circle.begin(), circle.end()})}}) {
    const auto results = [&](int threads) {
      MemorySource source(meeting);
      const pipeline::Options options{.dictionary = dictionary, .threads = threads};
      const pipeline::Diarization found = pipeline::diarize(source, options);
      EXPECT_EQ(found.speakers.size(), 2U);
      std::vector<float> samples;
      pipeline::separate(
          source, found,
          [&](std::size_t /*speaker*/, std::span<const float> block) { append_to(samples)(block); }, options);
      return std::pair(to_rttm(found.timeline, "meeting"), samples);
    };
    EXPECT_TRUE(results(3) == results(1));
  }
}

TEST_F(Threads, ALongConversationGivesTheSameTracksOnAnyNumber) {
  const Timeline turns{{0, 30, "0"}, {29, 62, "1"}, {61, 80, "0"}};
  Audio talk = scenes::track(Talker::kReader, turns, "0", 80);
  eval::mix_into(talk.samples, scenes::track(Talker::kWoman, turns, "1", 80).samples);
  const auto tracks = [&](int threads) {
    MemorySource source(talk);
    std::vector<float> samples;
    const Timeline found = extract::find_speakers(source, {.threads = threads});
    extract::separate(
        source, found, extract::estimate_voices(source, found, {.threads = threads}),
        [&](std::size_t /*speaker*/, std::span<const float> block) { append_to(samples)(block); },
        {.threads = threads});
    return samples;
  };
  const std::vector<float> expected = tracks(1);
  EXPECT_EQ(expected.size(), 2 * talk.samples.size());
  EXPECT_EQ(max_difference(tracks(2), expected), 0);
}

}  // namespace
}  // namespace earshot
