#include "earshot/extract/extractor.hpp"

#include "earshot/core/files.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "extract/unverified.hpp"
#include "extract/version1.hpp"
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

TEST(Extraction, LeavesALoneTargetAlone) {
  const Voice voice(readers_enrolment());
  EXPECT_GT(eval::si_sdr_db(extract(reader(), voice).samples, reader().samples), 20);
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

TEST(Extraction, ALongRecordingHasNoSeams) {
  const Voice voice(readers_enrolment());
  const ClipLayout layout = clip_layout(Model().impl(), 1);
  const Audio mixture = both(1.3 * static_cast<double>(layout.kept) / 16000);
  std::vector<float> in_clips;
  MemorySource source(mixture);
  for_each_clip(source, layout, 1, {}, [&](const Clip& clip) -> HandOn {
    return [&, middle = unverified(clip, voice)] { append_to(in_clips)(middle); };
  });
  // Products in 8 bits round differently after the least change.
  EXPECT_LT(max_difference(in_clips, unverified(mixture, voice)), 6e-3);
}

TEST(Extraction, ALongOverlapIsSeparatedThroughoutOnAnyNumberOfThreads) {
  const Voice voice(readers_enrolment());
  const Audio result = extract(both(45), voice);
  EXPECT_GT(eval::si_sdr_db(result.samples, reader(45).samples), 6);
  EXPECT_EQ(max_difference(extract(both(45), voice, {.threads = 2}).samples, result.samples), 0);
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
  write_version1_extractor("model");
  const Model first("model");
  const Model second("model");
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
