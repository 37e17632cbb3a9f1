#include "speaker/detection/pyannet.hpp"
#include "speaker/detection/segmentation.hpp"
#include "speaker/scenes.hpp"

namespace earshot::speaker {
namespace {

/// The reader for 10 s, and the card player over him for the last 5.
Audio overlapped() {
  Audio both = excerpt(speech(Talker::kReader), 0, 10);
  eval::mix_into(std::span(both.samples).subspan(80000), speech(Talker::kCardPlayer).samples);
  return both;
}

double seconds_in(const std::vector<Interval>& intervals, double from_s = 0, double to_s = 1e9) {
  double seconds = 0;
  for (const Interval& interval : intervals)
    seconds += std::max(std::min(interval.end_s, to_s) - std::max(interval.start_s, from_s), 0.0);
  return seconds;
}

TEST(PyanNet, GivesWhatOnnxRuntimeDoes) {
  if (!has_segmentation_model()) GTEST_SKIP() << "built without the segmentation model";
  const std::map<int, std::array<float, PyanNet::kClasses>> by_frame{
      {0, {0.204F, 0.003F, 0.759F, 0.013F, 0.006F, 0.000F, 0.016F}},
      {150, {0.000F, 0.001F, 0.996F, 0.001F, 0.001F, 0.000F, 0.001F}},
      {310, {0.000F, 0.001F, 0.127F, 0.013F, 0.079F, 0.005F, 0.775F}},
      {420, {0.001F, 0.009F, 0.065F, 0.426F, 0.023F, 0.021F, 0.454F}},
      {588, {0.007F, 0.039F, 0.198F, 0.503F, 0.026F, 0.046F, 0.181F}}};
  const Audio other = scenes::fan_noise({}, 10);
  const Audio both = overlapped();
  const Matrix found =
      (*built_in_pyannet())(std::array<std::span<const float>, 2>{other.samples, both.samples}).at(1);
  ASSERT_EQ(found.rows(), 589);
  for (const auto& [frame, expected] : by_frame)
    EXPECT_LT(max_difference(std::span(&found(frame, 0), PyanNet::kClasses), expected), 0.005) << frame;
}

/// The parameter says whether the detector is the fast one.
class Detector : public testing::TestWithParam<bool> {
 protected:
  static Activity detect(const Audio& audio, int threads = 1) {
    MemorySource source(audio);
    return detect_speech(source, {.fast = GetParam(), .threads = threads});
  }
};

TEST_P(Detector, FindsSpeechAndOverlap) {
  Audio audio = overlapped();
  audio.samples.resize(14UL * 16000);
  eval::add_noise(audio.samples, scenes::fan_noise({}, 14).samples, 30);
  const Activity found = detect(resample(audio, 44100));
  EXPECT_GT(seconds_in(found.speech, 0, 10), 9);
  EXPECT_LT(seconds_in(found.speech, 10), 0.3);
  EXPECT_LT(seconds_in(found.overlap, 0, 4.8), 0.3);
  EXPECT_GT(seconds_in(found.overlap, 5, 10), 1.5);
}

TEST_P(Detector, MusicApplauseAndTonesAreNoOne) {
  Audio ringing = tone({}, 440, 12, 0.1F);
  eval::mix_into(ringing.samples, tone({}, 480, 12, 0.1F).samples);
  Audio applause = scenes::fan_noise({}, 12);
  std::mt19937 random(1);
  float claps = 0;
  for (std::size_t at = 0; at < ringing.samples.size(); ++at) {
    if (at % 48000 >= 16000) ringing.samples[at] = 0;
    claps = 0.985F * claps + (random() % 400 == 0 ? 1.F : 0.F);
    applause.samples[at] *= claps;
  }
  for (const Audio& audio : {music(20), ringing, from_afar(applause)})
    EXPECT_THAT(detect(audio).speech, testing::IsEmpty());
}

TEST_P(Detector, SpeechOverMusicIsSpeech) {
  Audio audio = music(20);
  eval::mix_into(std::span(audio.samples).subspan(5UL * 16000),
                 excerpt(speech(Talker::kReader), 0, 7).samples, 2);
  const Activity found = detect(audio);
  EXPECT_GT(seconds_in(found.speech, 5, 12), 6);
  EXPECT_LT(seconds_in(found.speech) - seconds_in(found.speech, 5, 12), 0.6);
}

TEST_P(Detector, CoversARecordingOfAnyLengthOnAnyNumberOfThreads) {
  const Audio phrase = excerpt(speech(Talker::kReader), 1, 4);
  for (const double seconds : {1.0, 10.0, 10.01, 30.0, 34.99, 35.01, 41.3}) {
    const Activity found = detect(excerpt(phrase, 0, seconds), 2);
    ASSERT_FALSE(found.speech.empty()) << seconds;
    EXPECT_GT(seconds_in(found.speech), 0.9 * seconds);
    EXPECT_THAT(found.speech.back().end_s,
                testing::AllOf(testing::Le(seconds + 1e-9), testing::Gt(seconds - 0.2)));
    if (seconds > 40) {
      EXPECT_EQ(found.speech, detect(excerpt(phrase, 0, seconds)).speech);
    }
  }
  for (const std::size_t samples : {0, 1, 990, 991, 1300})
    EXPECT_THAT(detect({{}, std::vector<float>(samples)}).speech, testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Both, Detector, testing::Bool(),
                         [](const auto& test) { return test.param ? "Fast" : "Default"; });

}  // namespace
}  // namespace earshot::speaker
