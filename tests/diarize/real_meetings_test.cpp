#include "diarize/cmm/sources.hpp"
#include "diarize/meetings.hpp"
#include "diarize/noise/hum_finder.hpp"
#include "earshot/core/resample.hpp"

namespace earshot::diarize {
namespace {

/// Expects the speakers and turns from geometry, in batch and online, and with no geometry.
void expect_found(const Audio& recording, const Timeline& turns,
                  const std::vector<Position>& microphones = circle()) {
  const std::vector<std::pair<const char*, Diarization>> results{
      {"batch", diarize(recording, array_of(microphones))},
      {"online", online(recording, array_of(microphones))},
      {"blind", blind(recording)}};
  for (const auto& [mode, result] : results) {
    EXPECT_EQ(result.speakers.size(), speakers_of(turns).size()) << mode;
    EXPECT_LT(der(result.timeline, turns), 25) << mode;
  }
}

TEST(RealMeetings, SomeoneJoinsLateAndSpeaksOnce) {
  const Timeline turns{{0, 30, "0"}, {30.5, 60, "1"}, {61, 63, "2"}, {63.5, 70, "0"}};
  expect_found(
      scenes::meeting(circle(), {{Talker::kReader, 10}, {Talker::kCardPlayer, 100}, {Talker::kWoman, 230}},
                      turns, 70),
      turns);
}

TEST(RealMeetings, NoiseFromBehindASeatIsNotItsSpeakerThoughNobodyPauses) {
  const Timeline turns{{0, 14, "0"}, {14, 20, "1"}, {20, 34, "2"}, {34, 40, "0"}};
  Audio recording = scenes::meeting(
      circle(), {{Talker::kReader, 10}, {Talker::kWoman, 130}, {Talker::kCardPlayer, 230}}, turns, 40);
  eval::mix_into(recording.samples,
                 scenes::heard_from({.azimuth_deg = 135}, circle(), scenes::fan_noise({}, 40, 2)).samples,
                 eval::gain_from_db(-24));
  EXPECT_LT(der(diarize(recording, array_of(circle())).timeline, turns), 12);
}

TEST(HumFinder, ForgetsADirectionWhoseShareFollowsTheLevelButNotOneThatOthersDrown) {
  const Directions directions(array_of(circle()));
  const auto share = [&](float at_zero) {
    return Directions::ByAzimuth(Eigen::VectorXf::Unit(directions.azimuths(), 0) * at_zero);
  };
  for (const float share_when_louder : {0.1F, 0.5F}) {
    HumFinder finder(directions, 0.032);
    for (int frame = 0; frame < 20; ++frame) finder.add(share(0.3F), 1, 0);
    ASSERT_TRUE(finder.hums_at(0));
    for (int frame = 0; frame < 100; ++frame) finder.add(share(share_when_louder), 0, 2);
    EXPECT_EQ(finder.hums_at(0), share_when_louder < 0.3F);
    for (int frame = 0; frame < 200; ++frame) finder.add(share(0.5F), 0.032 * frame, 2);
    EXPECT_TRUE(finder.hums_at(0)) << "long steadiness settles it";
  }
}

TEST(Sources, ATalkerWhoPassedForAMachineIsHeardAgainThoughAllSeatsAreTaken) {
  const Dictionary dictionary = array_of(circle());
  const Directions& directions = dictionary.impl().directions.value();
  Sources sources(dictionary.impl(), {.speakers = 1}, 0.032);
  const Directions::ByAzimuth ahead = Eigen::VectorXf::Unit(directions.azimuths(), 0);
  // Of every other frame, the power is `swing` times as great.
  const auto presence_after = [&](float share, float power, float swing) {
    for (int frame = 0; frame < 60; ++frame) {
      sources.watch(Eigen::RowVectorXf::Constant(8, frame % 2 == 0 ? power : power * swing),
                    [&] { return Directions::ByAzimuth(share * ahead); });
      sources.seat_newcomer();
    }
    const Eigen::RowVectorXf bin = directions.by_class(ahead).transpose().array() + 1e-4F;
    return sources.presence(bin.replicate(64, 1)).tail(1).value();
  };
  ASSERT_GT(presence_after(0.5F, 10, 10), 0.5F);
  ASSERT_EQ(presence_after(0.3F, 1, 1), 0);
  EXPECT_GT(presence_after(0.5F, 10, 10), 0.5F);
}

/// Someone at the start, someone else for twenty minutes, and the first again.
class LongSilence final : public AudioSource {
 public:
  [[nodiscard]] AudioFormat format() const override { return first_.format; }
  [[nodiscard]] std::optional<std::int64_t> frames() const override { return {}; }
  void rewind() override { position_ = 0; }
  std::span<float> read(std::span<float> buffer) override {
    const std::size_t part = position_ / first_.samples.size();
    const auto rest = std::span(part == 0 || part == kLast ? first_.samples : other_.samples)
                          .subspan(position_ % first_.samples.size());
    const std::size_t count = part > kLast ? 0 : std::min(rest.size(), buffer.size());
    std::copy_n(rest.begin(), count, buffer.begin());
    position_ += count;
    return buffer.first(count);
  }

  static std::vector<Position> microphones() { return scenes::circular_array(3, 0.07); }

 private:
  static constexpr std::size_t kLast = 241;

  Audio first_ = resample(scenes::meeting(microphones(), {{Talker::kWoman, 80}}, {{0.2, 4.8, "0"}}, 5), 8000);
  Audio other_ = resample(scenes::meeting(microphones(), {{Talker::kReader, 200}}, {{0, 5, "0"}}, 5), 8000);
  std::size_t position_ = 0;
};

TEST(RealMeetings, SomeoneKeepsTheirNameThroughTwentyMinutesOfSilence) {
  LongSilence recording;
  OnlineDiarizer stream(recording.format(), array_of(LongSilence::microphones()), {});
  Timeline live;
  drain(recording, [&](std::span<const float> block) {
    std::ranges::copy(stream.push(block), std::back_inserter(live));
  });
  std::ranges::copy(stream.finish(), std::back_inserter(live));
  for (const Timeline& turns : {live, diarize(recording, array_of(LongSilence::microphones())).timeline,
                                diarize(recording, learn_dictionary(recording)).timeline}) {
    EXPECT_EQ(speakers_of(turns).size(), 2U);
    EXPECT_GT(turns.back().start_s, 1200);
    EXPECT_EQ(turns.back().speaker, turns.front().speaker);
  }
}

TEST(RealMeetings, TwoPeopleSit20DegreesApart) {
  const std::vector<Position> microphones = scenes::circular_array(8, 0.1);
  expect_found(meeting(microphones, {70, 90, 250}), truth(), microphones);
}

TEST(RealMeetings, ATalkerLeansAndDrifts) {
  const Timeline parts{{0, 4, "0"}, {4, 7, "1"}, {7.5, 11, "2"}, {11, 15, "3"}, {15, 19, "4"}};
  const Audio recording = scenes::meeting(circle(),
                                          {{Talker::kReader, 40},
                                           {Talker::kReader, 46, 28},
                                           {Talker::kWoman, 200},
                                           {Talker::kReader, 51},
                                           {Talker::kReader, 55, 12}},
                                          parts, 19);
  const Timeline turns{{0, 7, "a"}, {7.5, 11, "b"}, {11, 19, "a"}};
  for (const Diarization& result :
       {diarize(recording, array_of(circle())), online(recording, array_of(circle()))}) {
    EXPECT_EQ(result.speakers.size(), 2U);
    EXPECT_LT(der(result.timeline, turns), 20);
  }
}

TEST(RealMeetings, AFanInOneDirectionIsNoSpeaker) {
  const Timeline turns{{1.5, 5, "0"}, {5.5, 9, "1"}, {10.5, 14, "0"}};
  Audio recording =
      scenes::meeting(circle(), {{Talker::kReader, 33}, {Talker::kWoman, 141}}, turns, kSeconds);
  eval::mix_into(
      recording.samples,
      scenes::heard_from({Talker::kReader, 270}, circle(), scenes::fan_noise({}, kSeconds, 2)).samples, 0.2F);
  expect_found(recording, turns);
}

TEST(RealMeetings, AMicrophoneIsDead) {
  Audio recording = meeting();
  for (std::size_t at = 2; at < recording.samples.size(); at += 6) recording.samples[at] = 0;
  expect_found(recording, truth());
  EXPECT_THAT(azimuths(diarize(recording, array_of(circle())).speakers), Near(33, 141, 262));
}

TEST(RealMeetings, TalkersStandOverTheArray) {
  const Timeline turns{{0, 4, "0"}, {4, 8, "1"}};
  const Audio recording =
      scenes::meeting(circle(), {{Talker::kReader, 300, 55}, {Talker::kWoman, 100, 45}}, turns, 8);
  EXPECT_THAT(azimuths(diarize(recording, array_of(circle())).speakers), Near(300, 100));
}

}  // namespace
}  // namespace earshot::diarize
