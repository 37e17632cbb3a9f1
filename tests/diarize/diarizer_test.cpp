#include "earshot/diarize/diarizer.hpp"

#include <algorithm>

#include "diarize/meetings.hpp"
#include "earshot/core/files.hpp"
#include "earshot/core/resample.hpp"

namespace earshot::diarize {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

TEST(Diarize, BothMethodsFindTheSpeakersTheirSeatsAndTheirTurns) {
  const Audio recording = meeting();
  for (const Method method : {Method::kCmm, Method::kPeaks}) {
    const Diarization result = diarize(recording, array_of(circle()), {.method = method});
    EXPECT_THAT(azimuths(result.speakers), Near(33, 141, 262));
    EXPECT_THAT(speakers_of(result.timeline), ElementsAre("speaker1", "speaker2", "speaker3"));
    EXPECT_LT(der(result.timeline), 15);
  }
}

TEST(Diarize, NamesFollowTheGivenSeatsAndAnEmptySeatHasNoTurns) {
  const Diarization result = diarize(meeting(), array_of(circle()), {.seats_deg = {-98, 90, 141, 33}});
  EXPECT_THAT(speakers_of(result.timeline), ElementsAre("speaker4", "speaker3", "speaker1"));
  EXPECT_EQ(result.speakers.size(), 4U);
}

TEST(Diarize, AGivenCountKeepsTheBusiestSpeakers) {
  EXPECT_THAT(azimuths(diarize(meeting(), array_of(circle()), {.speakers = 1}).speakers),
              ElementsAre(DoubleNear(33, 5)));
}

TEST(Diarize, WorksAtAnyRateAndLevel) {
  const Audio recording = meeting();
  for (const int rate_hz : {8000, 44100}) {
    Audio other = resample(recording, rate_hz);
    eval::set_rms(other.samples, 1e-4F);
    EXPECT_LT(der(diarize(other, array_of(circle())).timeline), 15) << rate_hz;
  }
}

TEST(Diarize, LeavesOutChannelsThatAreNoMicrophones) {
  std::vector<Position> with_another = circle();
  with_another.insert(with_another.begin(), {1, 1, 0});
  std::vector<std::optional<Position>> channels(with_another.begin(), with_another.end());
  channels[0].reset();
  EXPECT_THAT(azimuths(diarize(meeting(with_another), MicrophoneArray(channels)).speakers),
              Near(33, 141, 262));
}

TEST(Diarize, ALineReportsEachSpeakerOnceOnOneSide) {
  const std::vector<Position> line{{-0.1, 0, 0}, {0, 0, 0}, {0.04, 0, 0}, {0.1, 0, 0}};
  EXPECT_EQ(array_of(line).line_azimuth_deg(), 0);
  EXPECT_THAT(azimuths(diarize(meeting(line, {55, 270, 125}), array_of(line)).speakers), Near(55, 90, 125));
}

TEST(Diarize, NoiseSilenceAndAFewSamplesHaveNoSpeakers) {
  const AudioFormat format{16000, 6};
  for (const Audio& audio : {scenes::fan_noise(format, 5), Audio{format, std::vector<float>(60000)},
                             Audio{format, std::vector<float>(12, 0.1F)}, Audio{format}}) {
    EXPECT_THAT(diarize(audio, array_of(circle())).speakers, testing::IsEmpty());
    EXPECT_THAT(diarize(audio, array_of(circle()), {.seats_deg = {0, 90}}).timeline, testing::IsEmpty());
  }
}

TEST(Diarize, MasksSumToOneAndFavourWhoeverSpeaks) {
  const Audio recording = meeting();
  MemorySource source(recording);
  std::vector<std::array<double, 4>> shares;
  const Diarization result = diarize(source, array_of(circle()), {}, {}, [&](const Masks& masks) {
    ASSERT_EQ(std::ssize(masks.probabilities), 4 * masks.shape.bins());
    shares.emplace_back();
    for (std::size_t i = 0; i < masks.probabilities.size(); ++i)
      shares.back().at(i / masks.shape.bins()) += double{masks.probabilities[i]} / masks.shape.bins();
  });
  const auto share_between = [&](int speaker, double start_s, double end_s) {
    double sum = 0;
    for (auto frame = std::lround(start_s / 0.032); frame < std::lround(end_s / 0.032); ++frame)
      sum += shares.at(frame).at(result.speakers.at(speaker).source);
    return sum;
  };
  for (const auto& frame : shares) ASSERT_NEAR(frame[0] + frame[1] + frame[2] + frame[3], 1, 1e-4);
  EXPECT_GT(share_between(0, 1, 3.5), 10 * share_between(2, 1, 3.5));
  EXPECT_GT(share_between(2, 9, 11), 10 * share_between(0, 9, 11));
}

TEST(Online, GivesEachTurnWithinASecondWhateverTheBlocks) {
  const Audio recording = meeting();
  OnlineDiarizer at_once(recording.format, array_of(circle()), {});
  Timeline expected = at_once.push(recording.samples);
  std::ranges::copy(at_once.finish(), std::back_inserter(expected));
  EXPECT_LT(der(expected), 22);
  EXPECT_THAT(azimuths(at_once.speakers()), Near(33, 141, 262));

  std::mt19937 random(9);
  OnlineDiarizer stream(recording.format, array_of(circle()), {});
  Timeline turns;
  double heard_s = 0;
  const auto keep = [&](const Timeline& ended) {
    for (const Turn& turn : ended) EXPECT_LT(heard_s - turn.end_s, 1);
    turns.insert(turns.end(), ended.begin(), ended.end());
  };
  for (const auto block : random_blocks(recording, random)) {
    keep(stream.push(block));
    heard_s += static_cast<double>(block.size()) / 6 / 16000;
  }
  keep(stream.finish());
  EXPECT_EQ(turns, expected);
}

TEST(Diarize, RefusesWhatDoesNotFit) {
  const auto with = [](const Options& options) {
    return [=] { diarize(Audio{{16000, 6}}, array_of(circle()), options); };
  };
  EXPECT_THAT([] { diarize(tone({16000, 2}, 440, 1), array_of(circle())); },
              FailsWith("has 2 channels, but the array has 6"));
  EXPECT_THAT(with({.speakers = 0}), FailsWith("number of speakers is 0"));
  EXPECT_THAT(with({.seats_deg = {0, 359}}), FailsWith("degrees apart"));
  EXPECT_THAT(with({.seats_deg = {0}, .speakers = 2}), FailsWith("one or the other"));
}

TEST(Presets, EachFindsTheTalkersOfItsDevice) {
  EXPECT_EQ(array_presets().size(), 10U);
  for (const auto& [name, array] : array_presets()) {
    std::vector<Position> channels(array.channels(), {0.9, 0.9, 0});
    for (std::size_t i = 0; i < array.microphones().size(); ++i)
      channels[array.microphone_channels()[i]] = array.microphones()[i];
    const Audio recording = scenes::meeting(channels, {{Talker::kWoman, 135, 5}}, {{1.5, 6, "0"}}, 6);
    EXPECT_THAT(azimuths(diarize(recording, array).speakers), Near(135)) << name;
  }
}

using ArrayFile = InScratchFolder;

TEST_F(ArrayFile, ReadsAsPeopleTypeIt) {
  write_file("a.txt", "\xEF\xBB\xBF# x y z\r\n-\r\n+0.05\t0 0  # left\r\n\r\n-5e-2, .01, 0\r\n");
  const MicrophoneArray array = read_array("a.txt");
  EXPECT_EQ(array.channels(), 3);
  EXPECT_THAT(array.microphone_channels(), ElementsAre(1, 2));
  EXPECT_THAT(array.microphones(), ElementsAre(Position{0.05, 0, 0}, Position{-0.05, 0.01, 0}));
}

TEST_F(ArrayFile, AFaultIsNamed) {
  const auto read = [](const std::string& text) {
    return [=] { write_file("a.txt", text), read_array("a.txt"); };
  };
  EXPECT_THAT(read("0 0 0\n0,05 0 0\n"), FailsWith("a.txt:2: expected x y z"));
  EXPECT_THAT(read("3.2 0 0\n-3.2 0 0\n"), FailsWith("not centimetres"));
  EXPECT_THAT(read("0 0 0\n0 0 0\n"), FailsWith("channels 1 and 2 are 0 m apart"));
  EXPECT_THAT(read("0 0 0\n-\n"), FailsWith("number of microphones is 1"));
  EXPECT_THAT(read("0 0 0\n0 0 0.1\n"), FailsWith("above one another"));
}

}  // namespace
}  // namespace earshot::diarize
