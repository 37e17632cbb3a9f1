#include "core/arrays.hpp"
#include "diarize/meetings.hpp"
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

/// Three people around an array, to whose recording something is done.
class Disturbed : public testing::Test {
 protected:
  static constexpr double kLengthS = 30;

  void add_fan(double azimuth_deg, float level_db, double start_s = 0) {
    Audio fan =
        scenes::heard_from({.azimuth_deg = azimuth_deg}, circle(), scenes::fan_noise({}, kLengthS, ++seed));
    eval::set_rms(fan.samples, as_array(clean.samples).matrix().norm() /
                                   std::sqrt(static_cast<float>(clean.samples.size())));
    std::fill_n(fan.samples.begin(), std::lround(start_s * 16000) * 6, 0.F);
    eval::mix_into(recording.samples, fan.samples, eval::gain_from_db(level_db));
  }

  /// In batch, online and with no geometry. A stream may be allowed `strangers` and `online_points` of DER.
  void expect_hardly_changed(double online_points = 5, std::size_t strangers = 0) const {
    const auto expect = [&](const char* mode, const auto& run, double points, std::size_t more) {
      const Diarization result = run(recording);
      EXPECT_GE(result.speakers.size(), 3U) << mode;
      EXPECT_LE(result.speakers.size(), 3 + more) << mode;
      EXPECT_LT(der(result.timeline, turns), der(run(clean).timeline, turns) + points) << mode;
      EXPECT_TRUE(result.fits_geometry) << mode;
    };
    expect("batch", [](const Audio& audio) { return diarize(audio, array_of(circle())); }, 3, 0);
    expect(
        "online", [](const Audio& audio) { return online(audio, array_of(circle())); }, online_points,
        strangers);
    expect("blind", [](const Audio& audio) { return blind(audio); }, 6, 0);
  }

  const Timeline turns{{0.3, 5, "0"}, {5.5, 10, "1"},  {10, 14, "2"},
                       {15, 20, "0"}, {19.5, 25, "2"}, {25.5, 30, "1"}};
  const Audio clean = scenes::meeting(
      circle(), {{Talker::kReader, 33}, {Talker::kCardPlayer, 141}, {Talker::kWoman, 262}}, turns, kLengthS);
  Audio recording = clean;
  unsigned seed = 1;
};

TEST_F(Disturbed, ByAFaintFanBesideASeat) {
  add_fan(55, -25);
  expect_hardly_changed();
}

TEST_F(Disturbed, ByALoudFan) {
  add_fan(200, -14);
  expect_hardly_changed();
}

TEST_F(Disturbed, ByTwoFans) {
  add_fan(90, -17);
  add_fan(320, -20);
  expect_hardly_changed();
}

TEST_F(Disturbed, ByAFanBehindATalker) {
  add_fan(33, -14);
  expect_hardly_changed();
}

TEST_F(Disturbed, ByAFanThatStartsMidway) {
  add_fan(200, -17, 12);
  // A stream cannot tell it from a newcomer until it has lasted for 3 s.
  expect_hardly_changed(18, 1);
}

TEST_F(Disturbed, ByAGainThatIsTurnedDownHalfway) {
  add_fan(200, -25);
  as_array(recording.samples).tail(std::ssize(recording.samples) / 2) *= eval::gain_from_db(-12);
  expect_hardly_changed();
}

TEST(Geometry, AWrongSizeUnitOrOrderDoesNotFit) {
  const Audio recording = meeting();
  const auto expect = [&](const std::vector<Position>& microphones, bool fits) {
    EXPECT_EQ(diarize(recording, array_of(microphones)).fits_geometry, fits) << microphones[0].x;
    EXPECT_EQ(diarize(recording, array_of(microphones), {.seats_deg = {33}}).fits_geometry, fits);
    EXPECT_EQ(online(recording, array_of(microphones)).fits_geometry, fits) << microphones[0].x;
  };
  expect(circle(), true);
  expect(scenes::circular_array(6, 0.064), true);
  expect(scenes::circular_array(6, 0.025), false);
  expect(scenes::circular_array(6, 1.2), false);
  std::vector<Position> swapped = circle();
  std::swap(swapped[0], swapped[2]);
  expect(swapped, false);
}

TEST(Geometry, NoiseAndSilenceSayNothingAgainstIt) {
  const AudioFormat format{16000, 6};
  for (const Audio& audio : {scenes::fan_noise(format, 10), Audio{format, std::vector<float>(60000)}}) {
    EXPECT_TRUE(diarize(audio, array_of(circle())).fits_geometry);
    EXPECT_TRUE(online(audio, array_of(circle())).fits_geometry);
  }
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
