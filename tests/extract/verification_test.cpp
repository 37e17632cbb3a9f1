#include "earshot/eval/metrics.hpp"
#include "earshot/extract/extractor.hpp"
#include "extract/separation/target_masks.hpp"
#include "speaker/scenes.hpp"

namespace earshot::extract {
namespace {

using testing::Each;
using testing::IsEmpty;

Voice reader() { return Voice(excerpt(speech(Talker::kReader), 14, 10)); }

struct Result {
  Result(const Audio& mixture, const Voice& voice, const Options& options = {}) {
    MemorySource source(mixture);
    presence = extract(source, voice, append_to(samples), options);
  }

  std::vector<float> samples;
  Presence presence;
};

/// The reader and the woman take turns of 6 s, and the second of each pair starts early.
Timeline turns(double seconds) {
  Timeline timeline;
  for (int round = 0; 12 * round < seconds; ++round) {
    timeline.push_back({12.0 * round, std::min(12.0 * round + 6, seconds), "reader"});
    if (12 * round + 5 < seconds)
      timeline.push_back({12.0 * round + 5, std::min(12.0 * round + 11.5, seconds), "woman"});
  }
  return timeline;
}

Audio readers_track(double seconds) {
  return scenes::track(Talker::kReader, turns(seconds), "reader", seconds);
}

Audio talk(double seconds) {
  Audio mixture = readers_track(seconds);
  eval::mix_into(mixture.samples, scenes::track(Talker::kWoman, turns(seconds), "woman", seconds).samples);
  return mixture;
}

TEST(Verification, AnyoneElseGivesSilenceAtAnyLength) {
  const Voice woman(speech(Talker::kWoman));
  const Timeline timeline{{0, 9, "a"}, {9.5, 18, "b"}, {17, 26, "a"}, {26, 34, "b"}};
  Audio men = scenes::track(Talker::kReader, timeline, "a", 34);
  eval::mix_into(men.samples, scenes::track(Talker::kCardPlayer, timeline, "b", 34).samples);
  for (const Audio& others :
       {excerpt(men, 0, 4), speaker::by_telephone(excerpt(men, 5, 9)), men, speaker::music(6)}) {
    for (const bool fast : {false, true}) {
      const Result result(others, woman, {.fast = fast});
      EXPECT_EQ(result.samples, std::vector<float>(others.samples.size())) << others.seconds();
      EXPECT_THAT(result.presence.speech, IsEmpty());
      EXPECT_LT(result.presence.probability, 0.5);
    }
  }
}

TEST(Verification, ThePersonIsKeptThroughAnyChannel) {
  const Voice voice = reader();
  const Audio clean = excerpt(speech(Talker::kReader), 0, 7);
  for (const Audio& heard : {clean, speaker::by_telephone(clean), speaker::from_afar(clean)}) {
    const Result result(heard, voice);
    EXPECT_NEAR(level_db(result.samples, heard.samples), 0, 1.5);
    EXPECT_GT(result.presence.probability, 0.7);
    EXPECT_NEAR(result.presence.seconds(), 6.5, 1);
  }
}

TEST(Verification, FindsThePersonsTurnsAndDoesNotJumpWithTheLength) {
  const Voice voice = reader();
  const auto start = [](const std::vector<float>& samples) { return std::span(samples).first(24UL * 16000); };
  const Result shorter(talk(29), voice);
  const Result longer(talk(31), voice);
  EXPECT_GT(eval::si_sdr_db(shorter.samples, readers_track(29).samples), 12);
  EXPECT_GT(eval::si_sdr_db(start(longer.samples), start(shorter.samples)), 20);
  EXPECT_NEAR(shorter.presence.seconds(), 17, 2);
  EXPECT_THAT(std::span(shorter.samples).subspan(8UL * 16000, 2UL * 16000), Each(0));
}

class LiveSource final : public AudioSource {
 public:
  explicit LiveSource(const Audio& audio) : source_(audio) {}
  [[nodiscard]] AudioFormat format() const override { return source_.format(); }
  [[nodiscard]] std::optional<std::int64_t> frames() const override { return {}; }
  [[nodiscard]] bool is_live() const override { return true; }
  std::span<float> read(std::span<float> buffer) override {
    const std::span<float> block = source_.read(buffer);
    samples_read_ += block.size();
    return block;
  }
  void rewind() override { FAIL() << "a live source cannot rewind"; }

  [[nodiscard]] std::size_t samples_read() const { return samples_read_; }

 private:
  MemorySource source_;
  std::size_t samples_read_ = 0;
};

TEST(Verification, ALiveSourceGetsTheSameWithinItsDelay) {
  const Voice voice = reader();
  for (const double seconds : {25, 53}) {
    const Audio mixture = talk(seconds);
    LiveSource live(mixture);
    std::vector<float> samples;
    const Presence presence = extract(live, voice, [&](std::span<const float> block) {
      EXPECT_LE(live.samples_read() - samples.size(), kLiveDelayS * 16000);
      append_to(samples)(block);
    });
    const Result whole(mixture, voice);
    EXPECT_GT(eval::si_sdr_db(samples, whole.samples), seconds < kLiveDelayS ? 90 : 20);
    EXPECT_NEAR(presence.seconds(), whole.presence.seconds(), 1);
  }
}

/// A second of frames in which both streams are heard.
void append_second(std::vector<Evidence>& frames, float result, float rest, std::uint8_t speaker_count = 2) {
  frames.insert(frames.end(), 50,
                {.kind = Evidence::Kind::kInDoubt,
                 .speaker_count = speaker_count,
                 .log_odds = {result, rest},
                 .activity = {1, 1}});
}

TEST(Decisions, KeepSwapOrSilenceEachStretch) {
  const std::vector<std::tuple<float, float, std::uint8_t, Decision>> stretches{
      {4, -4, 2, Decision::kKeep},
      {-4, 4, 2, Decision::kSwap},
      {-5, -5, 2, Decision::kSilence},
      {3, 3, 1, Decision::kBoth}};
  std::vector<Evidence> frames;
  for (const auto& [result, rest, speaker_count, decision] : stretches) {
    for (int second = 0; second < 3; ++second) append_second(frames, result, rest, speaker_count);
  }
  const std::vector<Decision> decisions = decide(frames);
  for (std::size_t index = 0; index < stretches.size(); ++index)
    EXPECT_THAT(std::span(decisions).subspan(150 * index, 150), Each(std::get<3>(stretches[index])));
}

TEST(Decisions, AskMoreWhereAllVoicesAreLikeTheEnrolment) {
  std::vector<Evidence> frames;
  append_second(frames, 2, -5);
  EXPECT_THAT(decide(frames), Each(Decision::kKeep));
  for (Evidence& frame : frames) frame.shift = 4;
  EXPECT_THAT(decide(frames), Each(Decision::kSilence));
}

TEST(Decisions, OutlastAMomentOfDoubtAndAShortPause) {
  std::mt19937 random(1);
  std::normal_distribution<float> chance(0, 0.7F);
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<Evidence> frames;
    for (int second = 0; second < 9; ++second)
      append_second(frames, (second == 3 ? -1.F : 4.F) + chance(random), -5);
    std::fill_n(frames.begin() + 300, 50, Evidence());
    EXPECT_THAT(decide(frames), Each(Decision::kKeep));
    frames.insert(frames.begin() + 300, 200, Evidence());
    EXPECT_EQ(decide(frames)[400], Decision::kSilence);
  }
}

TEST(Decisions, FadeIntoEachOther) {
  const Audio hum = tone({}, 1000, 3);
  std::vector decisions(150, Decision::kSilence);
  std::fill_n(decisions.begin() + 50, 50, Decision::kBoth);
  const Clip clip{.samples = hum.samples, .kept = hum.samples.size()};
  const TargetMasks masks(clip, 1, decisions, reader().impl(), false);
  const std::vector<float> result = apply_masks(clip, 1, 1, [&](std::size_t, Eigen::Index step) {
                                      return masks.masks_at(step, {});
                                    }).front();
  const auto gain = [&](std::size_t millisecond) {
    return eval::rms(std::span(result).subspan(16 * millisecond, 16)) / eval::rms(hum.samples);
  };
  EXPECT_EQ(gain(500), 0);
  EXPECT_NEAR(gain(1500), 1, 1e-3);
  for (std::size_t millisecond = 1; millisecond < 3000; ++millisecond)
    ASSERT_NEAR(gain(millisecond), gain(millisecond - 1), 0.01) << millisecond;
}

}  // namespace
}  // namespace earshot::extract
