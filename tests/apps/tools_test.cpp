#include <regex>

#include "apps/shell.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot {
namespace {

using testing::ElementsAre;

using Demo = Shell;

TEST_F(Demo, ImprovesEveryScore) {
  ASSERT_EQ(run("earshot-demo out"), 0) << err;
  const std::regex scores(R"((SI-SDR|error): (-?[\d.]+).* before.*, (-?[\d.]+).* after)");
  std::vector<double> gains;
  for (std::sregex_iterator line(out.begin(), out.end(), scores), end; line != end; ++line) {
    gains.push_back(std::stod((*line)[3]) - std::stod((*line)[2]));
  }
  EXPECT_THAT(gains, ElementsAre(testing::Gt(2), testing::Lt(-30), testing::Gt(6))) << out;
}

class DiarizeTool : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write_file("array.txt", "0.05 0 0\n0 0.05 0\n-0.05 0 0\n0 -0.05 0\n");
    write_audio("a talk.wav", scenes::meeting(scenes::circular_array(4, 0.05),
                                              {{Talker::kReader, 60}, {Talker::kWoman, 200}},
                                              {{0, 3, "0"}, {3, 7, "1"}}, 7));
  }
};

TEST_F(DiarizeTool, WritesRttmOrJsonFromAFileOrAPipe) {
  ASSERT_EQ(run("earshot-diarize --seats 60,200 'a talk.wav' --array array.txt -o out/"), 0) << err;
  EXPECT_THAT(speakers_of(read_rttm("out/a talk.rttm").at("a_talk")), ElementsAre("speaker1", "speaker2"));
  ASSERT_EQ(run("cat 'a talk.wav' | earshot-diarize - --array array.txt -o - --format json"), 0) << err;
  const auto json = nlohmann::json::parse(out);
  ASSERT_EQ(json["speakers"].size(), 2U);
  EXPECT_NEAR(json["speakers"][1]["azimuth"].get<double>(), 200, 5);
  EXPECT_NEAR(json["turns"].back()["end"].get<double>(), 7, 0.3);
}

TEST_F(DiarizeTool, OnlineWritesATurnWhileThePipeIsStillOpen) {
  // The first speaker stops at 3 s. The rest of the audio, after 4.1 s, is sent only once that turn has come.
  ASSERT_EQ(run("{ head -c 1050000 'a talk.wav'; timeout 60 sh -c 'until [ -s turns ]; do sleep 0.01; done' "
                "&& tail -c +1050001 'a talk.wav'; } | "
                "earshot-diarize - --array array.txt --online --format json -o - > turns && cat turns"),
            0)
      << err;
  const auto lines = json_lines();
  ASSERT_GE(lines.size(), 2U);
  EXPECT_NEAR(lines.front()["azimuth"].get<double>(), 60, 5);
  EXPECT_EQ(lines.back()["speaker"], "speaker2");
}

TEST_F(DiarizeTool, NamesAFileThatDoesNotFitTheArrayAndGoesOn) {
  write_audio("mono.wav", tone({}, 440, 1));
  EXPECT_EQ(run("earshot-diarize mono.wav 'a talk.wav' --array array.txt -o out"), 1);
  EXPECT_THAT(err, HasSubstr("mono.wav: the recording has 1 channel, but the array has 4"));
  EXPECT_THAT(files_in("out"), ElementsAre("a talk.rttm"));
}

using ExtractTool = Shell;

TEST_F(ExtractTool, GivesOneChannelAtTheInputsRateAndLength) {
  write_audio("voice.flac", speech(Talker::kWoman));
  write_audio("mix.wav", scenes::fan_noise({22050, 2}, 1));
  ASSERT_EQ(run("earshot-extract --enroll voice.flac mix.wav -o out/"), 0) << err;
  EXPECT_EQ(read_audio("out/mix.wav").format, (AudioFormat{22050, 1}));
  EXPECT_EQ(read_audio("out/mix.wav").frames(), 22050);
  EXPECT_EQ(run("earshot-extract --enroll voice.flac mix.wav -o voice.flac"), 2);
}

TEST_F(ExtractTool, NamesASilentEnrolment) {
  write_audio("quiet.wav", {{}, std::vector<float>(32000)});
  write_audio("mix.wav", tone({}, 440, 1));
  EXPECT_EQ(run("earshot-extract mix.wav --enroll quiet.wav -o out.wav"), 1);
  EXPECT_THAT(err, HasSubstr("quiet.wav: the enrolment is silent"));
  EXPECT_FALSE(fs::exists("out.wav"));
}

}  // namespace
}  // namespace earshot
