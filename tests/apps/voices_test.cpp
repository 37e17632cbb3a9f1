#include <cstring>

#include "apps/shell.hpp"
#include "earshot/core/timeline.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/speaker/embedding.hpp"
#include "extract/version1.hpp"

namespace earshot {
namespace {

using testing::ElementsAre;

class VoiceTools : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write_audio("him.wav", excerpt(speech(Talker::kReader), 17, 6));
    write_audio("in/his.flac", excerpt(speech(Talker::kReader), 0, 5));
    write_audio("in/hers.wav", excerpt(speech(Talker::kWoman), 0, 5));
    const Timeline turns{{0, 7, "a"}, {7.3, 14, "b"}};
    Audio talk = scenes::track(Talker::kReader, turns, "a", 14);
    eval::mix_into(talk.samples, scenes::track(Talker::kWoman, turns, "b", 14).samples);
    write_audio("talk.wav", talk);
  }

  std::size_t speakers_with(const std::string& flags) {
    EXPECT_EQ(run("earshot-diarize talk.wav -o - --format json " + flags), 0) << err;
    return nlohmann::json::parse(out)["speakers"].size();
  }
};

TEST_F(VoiceTools, EmbedWritesTheLibrarysVectorAsNumPyDoes) {
  write_audio("in/fan.wav", scenes::fan_noise({}, 2));
  ASSERT_EQ(run("earshot-embed in -o out"), 0) << err;
  EXPECT_THAT(files_in("out"), ElementsAre("fan.npy", "hers.npy", "his.npy"));
  EXPECT_EQ(err, "earshot-embed: in/fan.wav: found no speech in it, so all of it was embedded\n");
  const std::vector<float> expected = speaker::embed(read_audio("in/hers.wav")).values;
  const std::string bytes = read_file("out/hers.npy");
  ASSERT_EQ(bytes.size(), 128 + 4 * expected.size());
  EXPECT_THAT(bytes, testing::StartsWith(std::string("\x93NUMPY\1\0v\0", 10) +
                                         "{'descr': '<f4', 'fortran_order': False, 'shape': (192,), }  "));
  EXPECT_EQ(bytes[127], '\n');
  std::vector<float> values(expected.size());
  std::memcpy(values.data(), &bytes[128], 4 * values.size());
  EXPECT_EQ(values, expected);
}

TEST_F(VoiceTools, ExtractSaysWhetherItFoundTheVoiceInAFileOrAPipe) {
  ASSERT_EQ(run("earshot-extract in --enroll him.wav -o out --json --threads 1"), 0) << err;
  EXPECT_EQ(
      err,
      "earshot-extract: in/hers.wav: the enrolled voice was not found in it, so the result is silence\n");
  const std::vector<nlohmann::json> lines = json_lines();
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_LT(lines[0]["probability"], 0.1);
  EXPECT_EQ(lines[0]["seconds_found"], 0);
  EXPECT_EQ(read_audio("out/hers.wav").samples, std::vector<float>(80000));
  EXPECT_GT(lines[1]["probability"], 0.9);
  EXPECT_NEAR(lines[1]["seconds_found"], 4.5, 0.6);

  ASSERT_EQ(run("earshot-extract talk.wav --enroll him.wav -o file.wav && "
                "cat talk.wav | earshot-extract - --enroll him.wav -o piped.wav"),
            0)
      << err;
  EXPECT_EQ(read_audio("piped.wav").samples, read_audio("file.wav").samples);
}

TEST_F(VoiceTools, EmbedPrintsAProbabilityAgainstARecordingOrAProfile) {
  ASSERT_EQ(run("earshot-embed in --against him.wav --threads 1"), 0) << err;
  EXPECT_THAT(out, testing::MatchesRegex("0.0[0-9]{3} in/hers.wav\n(0.9[0-9]{3}|1.0000) in/his.flac\n"));
  ASSERT_EQ(run("earshot-extract --enroll him.wav --save-profile him.voice && "
                "earshot-embed in/his.flac --against him.voice --json -o his.npy"),
            0)
      << err;
  EXPECT_GT(json_lines().at(0)["probability"].get<double>(), 0.9);
  EXPECT_TRUE(fs::exists("his.npy"));

  write_audio("fan.wav", scenes::fan_noise({}, 2));
  EXPECT_EQ(run("earshot-embed in --against fan.wav"), 1);
  EXPECT_THAT(err, HasSubstr("fan.wav: nobody speaks in it"));
  EXPECT_EQ(run("earshot-embed in"), 2);
  EXPECT_EQ(run("earshot-embed in/his.flac --against him.voice -o him.voice"), 2);
}

TEST_F(VoiceTools, BothToolsReportTheScoresOfKnownVoices) {
  for (const std::string tool : {"diarize", "extract"}) {
    ASSERT_EQ(run("earshot-" + tool + " talk.wav --voice Reader=him.wav --json -o " + tool + "/"), 0) << err;
    const nlohmann::json scores = json_lines().at(0)["voice_scores"];
    EXPECT_GT(scores["Reader"]["Reader"].get<double>(), 0.9);
    EXPECT_LT(scores["speaker2"]["Reader"].get<double>(), 0.1);
  }
}

TEST_F(VoiceTools, TheCountKeepsToItsBounds) {
  EXPECT_EQ(speakers_with("--fast"), 2U);
  EXPECT_EQ(speakers_with("--min-speakers 2 --max-speakers 5"), 2U);
  EXPECT_EQ(speakers_with("--max-speakers 1"), 1U);
  EXPECT_EQ(speakers_with("--min-speakers 3"), 3U);
  for (const std::string flags : {"--min-speakers 3 --max-speakers 2", "--max-speakers 33", "--speakers 33",
                                  "--speakers 2 --min-speakers 1"}) {
    EXPECT_EQ(run("earshot-diarize talk.wav -o - " + flags), 2) << flags;
    EXPECT_EQ(run("earshot-extract talk.wav -o out " + flags), 2) << flags;
  }
}

TEST_F(VoiceTools, EachToolKeepsTheSidesOfACallApartUnlessItIsOverruled) {
  const Timeline turns{{0, 5, "a"}, {4.5, 10, "b"}};
  write_audio("1.wav", scenes::track(Talker::kWoman, turns, "b", 10));
  write_audio("2.wav", scenes::track(Talker::kReader, turns, "a", 10));
  ASSERT_EQ(run("ffmpeg -i 1.wav -i 2.wav -filter_complex amerge call.wav"), 0) << err;
  ASSERT_EQ(run("earshot-diarize call.wav -o - --format json"), 0) << err;
  EXPECT_THAT(err, HasSubstr("told the speakers apart by their channels"));
  EXPECT_EQ(nlohmann::json::parse(out)["speakers"][0]["channel"], 2);
  ASSERT_EQ(
      run("earshot-extract call.wav -o out --json && earshot-extract call.wav -o out --by voice --json"), 0)
      << err;
  EXPECT_EQ(json_lines().at(0)["by"], "channel");
  EXPECT_EQ(json_lines().at(1)["by"], "voice");
  ASSERT_EQ(
      run("earshot-enhance call.wav -o apart.wav && earshot-enhance call.wav --link always -o linked.wav"), 0)
      << err;
  EXPECT_NE(read_file("apart.wav"), read_file("linked.wav"));
  EXPECT_EQ(run("earshot-diarize call.wav -o - --by voice --array ami"), 2);
}

TEST_F(VoiceTools, SaysWhenItReachesTheLimit) {
  Audio all;
  for (const Talker talker : {Talker::kReader, Talker::kCardPlayer, Talker::kWoman})
    append_to(all.samples)(speech(talker).samples);
  write_audio("long.wav", all);
  ASSERT_EQ(run("earshot-diarize long.wav --min-speakers 32 --json -o long.rttm"), 0) << err;
  EXPECT_THAT(err, HasSubstr("found 32 speakers, which is the limit"));
  EXPECT_EQ(json_lines().at(0)["at_speaker_limit"], true);
}

TEST_F(VoiceTools, AnExtractorOfVersion1StillTellsSpeakersApart) {
  write_version1_extractor("old");
  EXPECT_EQ(speakers_with("--model old --voice Reader=him.wav"), 2U);
  const double own = nlohmann::json::parse(out)["voice_scores"]["Reader"]["Reader"];
  EXPECT_EQ(speakers_with("--speaker-model old --voice Reader=him.wav"), 2U);
  EXPECT_EQ(nlohmann::json::parse(out)["voice_scores"]["Reader"]["Reader"], own);
  ASSERT_EQ(run("earshot-embed him.wav -o - --speaker-model old"), 0);
  EXPECT_THAT(out, HasSubstr("'shape': (128,)"));
}

TEST_F(VoiceTools, TheVersionNamesTheDetector) {
  ASSERT_EQ(run("earshot-diarize --version"), 0);
  EXPECT_THAT(out, HasSubstr(speaker::has_segmentation_model() ? "segmentation-3.0"
                                                               : "without the segmentation model"));
}

}  // namespace
}  // namespace earshot
