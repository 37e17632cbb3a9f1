#include <regex>

#include "apps/shell.hpp"
#include "earshot/core/timeline.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"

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
  EXPECT_THAT(gains, ElementsAre(testing::Gt(6), testing::Lt(-30), testing::Gt(6))) << out;
}

using EnhanceTool = Shell;

TEST_F(EnhanceTool, StreamsBetweenTwoFfmpegProcesses) {
  Audio noisy = speech(Talker::kWoman);
  eval::add_noise(noisy.samples, scenes::fan_noise({}, 6).samples, 0);
  write_audio("noisy.flac", noisy);
  ASSERT_EQ(run("ffmpeg -v error -i noisy.flac -f wav - | earshot-enhance - -o - | ffmpeg -v error -i - "
                "clean.flac"),
            0)
      << err;
  EXPECT_GT(eval::si_sdr_db(read_audio("clean.flac").samples, speech(Talker::kWoman).samples), 6);
}

TEST_F(EnhanceTool, GivesLiveAudioBackBeforeMoreComes) {
  // Of the first 100 ms, all but the latency and one read come back.
  ASSERT_EQ(run("{ head -c 3200 /dev/zero; timeout 60 sh -c 'until [ $(wc -c < heard) -ge 2000 ]; do sleep "
                "0.01; done' && touch in-time; } | "
                "earshot-enhance - --raw 16000,1 -o - > heard"),
            0)
      << err;
  EXPECT_TRUE(fs::exists("in-time"));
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

TEST_F(DiarizeTool, SaysHowItToldTheSpeakersApart) {
  write_audio("mono.wav", channel_of(read_audio("a talk.wav"), 0));
  ASSERT_EQ(run("earshot-diarize mono.wav 'a talk.wav' -o out"), 0) << err;
  EXPECT_THAT(err, HasSubstr("mono.wav: told the speakers apart by voice, since it has one channel"));
  EXPECT_THAT(err, HasSubstr("a talk.wav: told the speakers apart by their places"));
}

TEST_F(DiarizeTool, TakesOneFileForEachMicrophoneAndSeparates) {
  const Audio whole = read_audio("a talk.wav");
  for (int channel = 0; channel < 4; ++channel)
    write_audio("meeting/mic-" + std::to_string(8 + channel) + ".wav", channel_of(whole, channel));
  ASSERT_EQ(run("earshot-diarize 'a talk.wav' --array array.txt -o whole.json && "
                "earshot-diarize --merge-channels meeting --array array.txt -o parts.json && "
                "earshot-diarize --merge-channels meeting/mic-?.wav meeting/mic-1?.wav --separate -o out"),
            0)
      << err;
  const auto speakers = [](const char* file) { return nlohmann::json::parse(read_file(file))["speakers"]; };
  EXPECT_EQ(speakers("parts.json"), speakers("whole.json"));
  EXPECT_THAT(files_in("out"),
              ElementsAre("mic.rttm", "mic/.earshot", "mic/speaker1.wav", "mic/speaker2.wav"));
  EXPECT_EQ(read_audio("out/mic/speaker2.wav").frames(), whole.frames());
  EXPECT_EQ(run("earshot-diarize --merge-channels meeting -o meeting/mic-9.wav"), 2);
}

TEST_F(DiarizeTool, ListsItsPresetsAndReportsALinesMirror) {
  EXPECT_EQ(run("earshot-diarize --help"), 0);
  EXPECT_THAT(out, HasSubstr("respeaker-usb"));
  EXPECT_EQ(run("earshot-diarize 'a talk.wav' --array respeaker -o -"), 2);
  EXPECT_THAT(err, HasSubstr("respeaker-4mic"));
  ASSERT_EQ(run("earshot-diarize 'a talk.wav' --array kinect-v1 --seats 60 -o - --format json"), 0) << err;
  const auto seat = nlohmann::json::parse(out)["speakers"][0];
  EXPECT_NEAR(seat["azimuth"].get<double>() + seat["mirror_azimuth"].get<double>(), 360, 0.11);
}

TEST_F(DiarizeTool, UsesTheNamesOfACalibration) {
  const Audio whole = read_audio("a talk.wav");
  write_audio("him.wav", excerpt(whole, 0, 3));
  write_audio("her.wav", excerpt(whole, 3.2, 3.8));
  ASSERT_EQ(run("earshot-calibrate 'Mr X=him.wav' Y=her.wav -o room && earshot-diarize 'a talk.wav' "
                "--dictionary room -o t.rttm"),
            0)
      << err;
  EXPECT_THAT(speakers_of(read_rttm("t.rttm").at("a_talk")), ElementsAre("Mr_X", "Y"));
  EXPECT_EQ(run("earshot-calibrate 0=him.wav -o him.wav"), 2);
}

using ExtractTool = Shell;

TEST_F(ExtractTool, WritesATrackForEachSpeakerWithTheirNames) {
  const Timeline turns{{0, 9, "a"}, {8, 13, "b"}};
  Audio talk = scenes::track(Talker::kReader, turns, "a", 13);
  eval::mix_into(talk.samples, scenes::track(Talker::kWoman, turns, "b", 13).samples);
  write_audio("talk.flac", talk);
  ASSERT_EQ(run("earshot-extract talk.flac -o out"), 0) << err;
  EXPECT_THAT(files_in("out"),
              ElementsAre("talk.rttm", "talk/.earshot", "talk/speaker1.wav", "talk/speaker2.wav"));

  ASSERT_EQ(run("earshot-extract --enroll talk.flac --enroll-range 0:01-7 --save-profile him && "
                "earshot-extract talk.flac --voice Reader=him -o out"),
            0)
      << err;
  EXPECT_THAT(files_in("out"),
              ElementsAre("talk.rttm", "talk/.earshot", "talk/Reader.wav", "talk/speaker2.wav"));

  write_file("given.rttm", to_rttm({{0, 9, "../up"}, {8, 13, "Zoë"}}, "other"));
  ASSERT_EQ(run("earshot-extract talk.flac --rttm given.rttm -o named"), 0) << err;
  EXPECT_THAT(files_in("named"), ElementsAre("talk.rttm", "talk/.earshot", "talk/Zoë.wav", "talk/_._up.wav"));
}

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
