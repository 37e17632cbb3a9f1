#include <numeric>

#include "earshot/core/files.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "enhance/bands.hpp"
#include "support/support.hpp"

namespace earshot::enhance {
namespace {

Audio with_fan(Audio audio, double snr_db) {
  eval::add_noise(audio.samples, scenes::fan_noise(audio.format, audio.seconds()).samples, snr_db);
  return audio;
}

/// The level of the result against the clean speech's, in a stretch.
double kept_db(const Audio& result, const Audio& clean, double start_s, double seconds) {
  return level_db(excerpt(result, start_s, seconds).samples, excerpt(clean, start_s, seconds).samples);
}

TEST(Neural, FollowsNoiseThatTheTrackerCannot) {
  const Audio clean = excerpt(speech(Talker::kWoman), 0, 5);
  Audio knocks = scenes::fan_noise({}, 5);
  for (std::size_t i = 0; i < knocks.samples.size(); ++i)
    knocks.samples[i] *= std::exp(-static_cast<float>(i % 4700) / 300);
  Audio noisy = clean;
  eval::add_noise(noisy.samples, knocks.samples, 5);
  EXPECT_GT(eval::si_sdr_db(enhance(noisy).samples, clean.samples),
            eval::si_sdr_db(enhance(noisy, {.method = Method::kPhase}).samples, clean.samples) + 4);
}

TEST(Neural, CleanSpeechPassesAlmostUntouched) {
  const Audio clean = speech(Talker::kWoman);
  EXPECT_GT(eval::si_sdr_db(enhance(clean).samples, clean.samples), 22);
}

TEST(Neural, TheFirstWordAQuietTalkerAndAChildSurvive) {
  Audio clean = excerpt(speech(Talker::kReader), 1, 4);
  Audio quiet = excerpt(speech(Talker::kWoman), 0, 2.5);
  eval::set_rms(quiet.samples, scenes::kSpeechRms / 5);
  Audio child = speech(Talker::kWoman);
  child.format.sample_rate_hz = 21000;
  append_to(clean.samples)(quiet.samples);
  append_to(clean.samples)(resample(child, 16000).samples);
  const Audio result = enhance(with_fan(clean, 20));
  EXPECT_NEAR(kept_db(result, clean, 0, 0.3), 0, 2);
  EXPECT_NEAR(kept_db(result, clean, 4, 2.5), 0, 2);
  EXPECT_NEAR(kept_db(result, clean, 6.5, 3.5), 0, 1);
}

TEST(Neural, ASecondTalkerIsNoNoise) {
  Audio both = excerpt(speech(Talker::kReader), 0, 5);
  eval::mix_into(both.samples, speech(Talker::kWoman).samples, 0.7F);
  EXPECT_GT(eval::si_sdr_db(enhance(with_fan(both, 20)).samples, both.samples), 12);
}

TEST(Neural, TelephoneSpeechInAHighRateFileWorks) {
  const Audio clean = resample(resample(speech(Talker::kWoman), 8000), 48000);
  const Audio noisy = resample(with_fan(resample(clean, 8000), 5), 48000);
  EXPECT_GT(eval::si_sdr_db(enhance(noisy).samples, clean.samples), 9);
}

TEST(Neural, GivesASpeechProbabilityForEachFrame) {
  Audio audio = with_fan(scenes::track(Talker::kWoman, {{2, 4.4, "a"}}, "a", 6.4), 10);
  Enhancer stream({}, {});
  std::vector<float> probabilities;
  stream.process(audio.samples, audio.samples,
                 [&](float probability) { probabilities.push_back(probability); });
  ASSERT_EQ(std::ssize(probabilities) * stream.hop_frames(), audio.frames());
  const auto mean = [&](int first, int end) {
    return std::reduce(probabilities.begin() + first, probabilities.begin() + end) /
           static_cast<float>(end - first);
  };
  EXPECT_LT(mean(20, 120), 0.4);
  EXPECT_GT(mean(140, 260), 0.6);
  EXPECT_LT(mean(320, 400), 0.15);
  EXPECT_THAT([&] { Enhancer({}, {.method = Method::kPhase}).process({}, {}, [](float) {}); },
              FailsWith("only the neural"));
}

TEST(Neural, TheSpeechProbabilityIsThatOfAnyChannel) {
  const auto probabilities = [](Audio audio) {
    std::vector<float> all;
    Enhancer(audio.format, {}).process(audio.samples, audio.samples, [&](float one) { all.push_back(one); });
    return all;
  };
  const Audio left = with_fan(scenes::track(Talker::kWoman, {{0, 1.5, "a"}}, "a", 3), 10);
  const Audio right = with_fan(scenes::track(Talker::kReader, {{1.5, 3, "a"}}, "a", 3), 10);
  Audio call{{16000, 2}};
  for (std::size_t i = 0; i < left.samples.size(); ++i)
    call.samples.insert(call.samples.end(), {left.samples[i], right.samples[i]});
  std::vector<float> expected = probabilities(left);
  std::ranges::transform(expected, probabilities(right), expected.begin(),
                         [](float one, float other) { return std::max(one, other); });
  EXPECT_LT(max_difference(probabilities(call), expected), 1e-5);
}

TEST(Neural, ThePhaseTermChangesTheResult) {
  const Audio noisy = with_fan(speech(Talker::kWoman), 0);
  EXPECT_THAT(eval::si_sdr_db(enhance(noisy).samples, enhance(noisy, {.phase_blind = true}).samples),
              testing::AllOf(testing::Gt(15), testing::Lt(70)));
  EXPECT_THAT([] { Enhancer({}, {.hop_ms = 8}); }, FailsWith("takes only 16"));
}

TEST(Bands, KeepPowerAndGainsAtAnySpacing) {
  for (const double bin_hz : {31.25, 30.625, 28.7}) {
    const Bands bands(700, bin_hz);
    Eigen::ArrayXf bins = Eigen::ArrayXf::Zero(700);
    bins.segment(1, 250).setRandom();
    EXPECT_NEAR(bands.sum(bins).sum(), bins.sum(), 1e-3);
    bands.spread(Bands::Values::Constant(0.3F), Bands::Values::Ones(), bins);
    EXPECT_LT((bins - 0.3F).abs().maxCoeff(), 1e-5);
  }
}

}  // namespace
}  // namespace earshot::enhance
