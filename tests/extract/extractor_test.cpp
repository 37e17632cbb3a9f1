#include "earshot/extract/extractor.hpp"

#include "earshot/core/files.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "extract/separation/clip.hpp"
#include "nn/weight_file.hpp"
#include "support/support.hpp"

namespace earshot::extract {
namespace {

Audio reader(double seconds = 5) { return excerpt(speech(Talker::kReader), 0, seconds); }
Audio woman(double seconds = 5) { return excerpt(speech(Talker::kWoman), 0, seconds); }
Audio readers_enrolment() { return excerpt(speech(Talker::kReader), 12, 10); }

Audio both(double seconds = 5) {
  Audio mixture = reader(seconds);
  eval::mix_into(mixture.samples, woman(seconds).samples);
  return mixture;
}

TEST(Extraction, FollowsWhicheverVoiceIsEnrolled) {
  const Audio mixture = both(2.6);
  const Audio his = extract(mixture, Voice(readers_enrolment()));
  const Audio hers = extract(mixture, Voice(excerpt(speech(Talker::kWoman), 2.6, 2.7)));
  EXPECT_GT(eval::si_sdr_db(his.samples, reader(2.6).samples), 6);
  EXPECT_GT(eval::si_sdr_db(hers.samples, woman(2.6).samples), 6);
  EXPECT_NEAR(level_db(his.samples, reader(2.6).samples), 0, 1.5);
}

TEST(Extraction, TheLaterPassesImproveOnTheFirst) {
  const Voice voice(readers_enrolment());
  const double first = eval::si_sdr_db(extract(both(), voice, {.fast = true}).samples, reader().samples);
  EXPECT_GT(first, 6);
  EXPECT_GT(eval::si_sdr_db(extract(both(), voice).samples, reader().samples), first + 0.2);
}

TEST(Extraction, KeepsTheTargetsBandAbove8kHz) {
  Audio bright = resample(reader(), 48000);
  const Audio whistle = tone(bright.format, 12000, 5, 0.01F);
  eval::mix_into(bright.samples, whistle.samples);
  const Audio result = extract(bright, Voice(readers_enrolment()));
  EXPECT_NEAR(
      (as_array(result.samples) * as_array(whistle.samples)).sum() / as_array(whistle.samples).square().sum(),
      1, 0.15);
}

TEST(Extraction, LeavesALoneTargetAloneAndQuietensAStranger) {
  const Voice voice(readers_enrolment());
  EXPECT_GT(eval::si_sdr_db(extract(reader(), voice).samples, reader().samples), 20);
  EXPECT_LT(level_db(extract(woman(), voice).samples, woman().samples), -15);
}

TEST(Extraction, WorksAtAnyRateAndKeepsTheLength) {
  const Voice voice(resample(readers_enrolment(), 44100));
  for (const int rate_hz : {8000, 11025, 44100, 96000}) {
    const Audio result = extract(resample(both(), rate_hz), voice);
    EXPECT_EQ(result.format, (AudioFormat{rate_hz, 1}));
    EXPECT_GT(eval::si_sdr_db(result.samples, resample(reader(), rate_hz).samples), 6) << rate_hz;
  }
}

TEST(Extraction, DoesNotDependOnTheLevel) {
  Audio mixture = both();
  Audio enrolment = readers_enrolment();
  const Audio expected = extract(mixture, Voice(enrolment));
  eval::set_rms(mixture.samples, 1e-4F);
  eval::set_rms(enrolment.samples, 0.3F);
  EXPECT_GT(eval::si_sdr_db(extract(mixture, Voice(enrolment)).samples, expected.samples), 40);
}

/// A live source is never diarized first.
class LiveSource final : public AudioSource {
 public:
  explicit LiveSource(const Audio& audio) : source_(audio) {}
  [[nodiscard]] AudioFormat format() const override { return source_.format(); }
  [[nodiscard]] std::optional<std::int64_t> frames() const override { return {}; }
  [[nodiscard]] bool is_live() const override { return true; }
  std::span<float> read(std::span<float> buffer) override { return source_.read(buffer); }
  void rewind() override { FAIL() << "a live source cannot rewind"; }

 private:
  MemorySource source_;
};

TEST(Extraction, ALongRecordingHasNoSeamsOnAnyNumberOfThreads) {
  const Voice voice(readers_enrolment());
  const Audio mixture = both(2.3 * static_cast<double>(clip_layout(Model().impl(), 1).kept) / 16000);
  std::array<std::vector<float>, 2> in_clips;
  for (const int threads : {1, 2}) {
    LiveSource source(mixture);
    extract(source, voice, append_to(in_clips.at(threads - 1)), {.threads = threads});
  }
  // Products in 8 bits round differently after the least change.
  EXPECT_LT(max_difference(in_clips[0], extract_clip(whole_clip(mixture.samples), 1, voice.impl(), false)),
            6e-3);
  EXPECT_EQ(max_difference(in_clips[0], in_clips[1]), 0);
}

TEST(Extraction, ALongOverlapIsNotTakenForAConversation) {
  EXPECT_GT(eval::si_sdr_db(extract(both(45), Voice(readers_enrolment())).samples, reader(45).samples), 6);
}

TEST(Extraction, SilenceAndAFewSamplesAreOrdinary) {
  const Voice voice(readers_enrolment());
  for (const int rate_hz : {16000, 44100}) {
    for (const int frames : {0, 1, 7, 1001, 30000}) {
      const Audio silence{{rate_hz, 2}, std::vector<float>(2 * frames)};
      EXPECT_EQ(max_difference(extract(silence, voice).samples, std::vector<float>(frames)), 0) << frames;
    }
  }
}

TEST(Enrolment, AVoiceIsMostLikeItselfEvenWithSomeoneTalkingOverIt) {
  const Voice voice(reader(8));
  Audio spoiled = readers_enrolment();
  eval::mix_into(spoiled.samples, woman(2).samples);
  EXPECT_GT(Voice(spoiled).similarity(Voice(readers_enrolment())), 0.9);
  EXPECT_GT(voice.similarity(Voice(spoiled)), voice.similarity(Voice(speech(Talker::kCardPlayer))) + 0.2);
  EXPECT_GT(voice.similarity(Voice(spoiled)), voice.similarity(Voice(woman())) + 0.2);
}

TEST(Enrolment, TheOtherTalkerInItCostsLittle) {
  Audio spoiled = readers_enrolment();
  eval::mix_into(spoiled.samples, excerpt(speech(Talker::kWoman), 3, 2).samples);
  const auto score = [](const Audio& enrolment) {
    return eval::si_sdr_db(extract(both(3), Voice(enrolment)).samples, reader(3).samples);
  };
  EXPECT_GT(score(spoiled), score(readers_enrolment()) - 0.5);
}

TEST(Enrolment, SilenceAndWhatIsTooShortOrLongAreRefused) {
  EXPECT_THAT([] { Voice(Audio{{}, std::vector<float>(80000)}); }, FailsWith("silent"));
  EXPECT_THAT([] { Voice(Audio{{}, std::vector<float>(80000, 0.2F)}); }, FailsWith("silent"));
  EXPECT_THAT([] { Voice(excerpt(reader(), 1, 0.2)); }, FailsWith("needs 0.5 s"));
  EXPECT_THAT([] { Voice(Audio{{8000, 1}, std::vector<float>(8000 * 601)}); }, FailsWith("over 600 s"));
}

using ModelFile = InScratchFolder;

TEST_F(ModelFile, LoadedTwiceIsOneModel) {
  const Model first(EARSHOT_ROOT "/data/extractor.safetensors");
  const Model second(EARSHOT_ROOT "/data/extractor.safetensors");
  EXPECT_TRUE(first == second);
  EXPECT_NEAR(Voice(reader(3), first).similarity(Voice(reader(3), second)), 1, 1e-5);
  EXPECT_THAT([&] { return Voice(reader(3), first).similarity(Voice(reader(3))); },
              FailsWith("different models"));
}

TEST_F(ModelFile, AnythingElseIsRefusedWithTheCause) {
  write_file("text", "not a model at all");
  EXPECT_THAT([] { Model("text"); }, FailsWith("text: it is not a safetensors file"));
  nn::WeightFile file;
  file.set_format("earshot-speaker-encoder", 1);
  write_file("encoder", file.serialize(nn::Precision::kHalf));
  EXPECT_THAT([] { Model("encoder"); }, FailsWith("not an earshot-extractor file"));
}

}  // namespace
}  // namespace earshot::extract
