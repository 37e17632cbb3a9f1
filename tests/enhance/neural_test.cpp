#include <numeric>

#include "earshot/core/files.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "enhance/denoiser_features.hpp"
#include "enhance/look_ahead.hpp"
#include "support/support.hpp"

namespace earshot::enhance {
namespace {

Audio with_fan(Audio audio, double snr_db) {
  eval::add_noise(audio.samples, scenes::fan_noise(audio.format, audio.seconds()).samples, snr_db);
  return audio;
}

Audio knocks(double seconds) {
  Audio audio = scenes::fan_noise({}, seconds);
  for (std::size_t i = 0; i < audio.samples.size(); ++i)
    audio.samples[i] *= std::exp(-static_cast<float>(i % 4700) / 300);
  return audio;
}

/// The level of the result against the clean speech's, in a stretch.
double kept_db(const Audio& result, const Audio& clean, double start_s, double seconds) {
  return level_db(excerpt(result, start_s, seconds).samples, excerpt(clean, start_s, seconds).samples);
}

TEST(Neural, FollowsNoiseThatTheTrackerCannot) {
  const Audio clean = excerpt(speech(Talker::kWoman), 0, 5);
  Audio noisy = clean;
  eval::add_noise(noisy.samples, knocks(5).samples, 5);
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

TEST(Neural, LookingAheadLeavesLessOfSuddenNoiseAtAnyRate) {
  const Audio clean = scenes::track(Talker::kWoman, {{0, 2.5, "a"}}, "a", 6);
  Audio noisy = clean;
  eval::add_noise(noisy.samples, knocks(6).samples, 5);
  for (const int rate_hz : {16000, 44100}) {
    const Audio input = resample(noisy, rate_hz);
    const Audio result = enhance(input, {.max_attenuation_db = 60});
    EXPECT_LT(kept_db(result, enhance(input, {.max_attenuation_db = 60, .look_ahead = false}), 3, 3), -1)
        << rate_hz;
    EXPECT_NEAR(kept_db(result, resample(clean, rate_hz), 0, 2.5), 0, 1.5) << rate_hz;
  }
}

TEST(LookAhead, TheResultDoesNotDependOnHowTheFramesCome) {
  const Model model;
  const auto& ahead = model.impl().ahead;
  if (!ahead) FAIL() << "the built-in model does not look ahead";
  const Matrix steps = Matrix::Random(150, model.impl().shape.channels);
  std::vector<NetworkFrame> whole(150);
  for (NetworkFrame& frame : whole) {
    for (Bands::Values* values : {&frame.levels, &frame.snrs, &frame.log_snr}) values->setRandom();
    frame.phases.setRandom();
  }
  std::vector<NetworkFrame> pieces = whole;
  LookAhead(*ahead, true).run(whole, steps);
  LookAhead stream(*ahead, true);
  int first = 0;
  for (const int count : {1, 7, 30, 2, 60, 1, 49}) {
    stream.run(std::span(pieces).subspan(first, count), steps.middleRows(first, count));
    first += count;
  }
  for (std::size_t frame = stream.delay_hops(); frame < whole.size(); ++frame) {
    for (const auto part :
         {&NetworkFrame::levels, &NetworkFrame::log_snr, &NetworkFrame::dryness, &NetworkFrame::phase_shifts})
      EXPECT_LT((pieces[frame].*part - whole[frame].*part).abs().maxCoeff(), 1e-5) << frame;
  }
}

TEST(Neural, AWhineAbove8KilohertzGoesWhileSomeoneSpeaks) {
  for (const auto& [rate_hz, whine_hz] :
       {std::pair{22050, 9500}, {44100, 12000}, {48000, 15734}, {96000, 19000}}) {
    const Audio clean = resample(excerpt(speech(Talker::kWoman), 0, 4), rate_hz);
    const Audio whine = tone(clean.format, whine_hz, 4, 0.15F * scenes::kSpeechRms);
    Audio noisy = clean;
    eval::mix_into(noisy.samples, whine.samples);
    for (const bool look_ahead : {false, true}) {
      const Audio result = enhance(noisy, {.look_ahead = look_ahead});
      const float left =
          std::inner_product(whine.samples.begin(), whine.samples.end(), result.samples.begin(), 0.F) /
          std::inner_product(whine.samples.begin(), whine.samples.end(), whine.samples.begin(), 0.F);
      EXPECT_LT(std::abs(left), eval::gain_from_db(-18)) << rate_hz;
      EXPECT_NEAR(kept_db(result, clean, 0, 4), 0, 0.5) << rate_hz;
    }
  }
}

TEST(Neural, NoStartOrChangeOfLevelLetsNoiseThroughForLong) {
  Audio babble{{}, std::vector<float>(12UL * 16000)};
  for (int talker = 0; talker < 24; ++talker) {
    Audio voice = speech(static_cast<Talker>(talker % 3));
    voice.format.sample_rate_hz = 13600 + 200 * talker;
    voice = resample(voice, 16000);
    std::ranges::rotate(voice.samples, voice.samples.begin() + 2900L * talker);
    for (std::size_t at = 0; at < babble.samples.size(); at += voice.samples.size())
      eval::mix_into(std::span(babble.samples).subspan(at), voice.samples, 0.1F);
  }
  const auto fall_db = [&](float first_second) {
    Audio audio = babble;
    as_array(std::span(audio.samples).first(16000)) *= first_second;
    return -kept_db(enhance(audio, {.look_ahead = false}), audio, 4, 8);
  };
  const double steady = fall_db(1);
  EXPECT_GT(steady, 18);
  for (const float first_second : {0.F, 30.F}) EXPECT_GT(fall_db(first_second), steady - 3) << first_second;
  // What rises out of a quiet background may be a talker, so that takes longer.
  for (const float first_second : {1e-4F, 0.03F}) EXPECT_GT(fall_db(first_second), 12) << first_second;
}

TEST(Neural, AModelOfVersion1GivesWhatItGaveOnRelease) {
  const Options options{.model = Model(EARSHOT_ROOT "/tests/enhance/denoiser-v1.safetensors")};
  const Audio clean = resample(speech(Talker::kWoman), 48000);
  Audio noisy = resample(with_fan(speech(Talker::kWoman), 3), 48000);
  eval::mix_into(noisy.samples, tone(noisy.format, 12000, 6, 0.01F).samples);
  EXPECT_NEAR(eval::si_sdr_db(enhance(noisy, options).samples, clean.samples), 9.21, 0.05);
  Options drying = options;
  drying.dereverb = true;
  EXPECT_GT(eval::si_sdr_db(enhance(noisy, drying).samples, enhance(noisy, options).samples), 15);
}

TEST(PhaseFeatures, ShowATonesOffsetFromEachBandAtAnyRate) {
  for (const int rate_hz : {16000, 44100}) {
    const StftShape shape = neural_shape(rate_hz);
    PhaseFeatures features(shape.bins(), 1, 1.0 * rate_hz / shape.size, 1.0 * shape.hop / rate_hz);
    PhaseFeatures::Values values;
    // A quarter of a turn a hop above the middle of band 33.
    StftAnalyzer(shape, 1).push(tone({rate_hz, 1}, 33.5 * 31.25, 0.2).samples,
                                [&](Spectrum spectrum) { features.push(spectrum, values); });
    EXPECT_NEAR(values(33, 1), 1, 0.01);
    EXPECT_NEAR(values(34, 1), -1, 0.01);
    EXPECT_NEAR(values(34, 2), 1, 0.01);
  }
}

TEST(Bands, KeepPowerAndGainsAtAnySpacing) {
  for (const double bin_hz : {31.25, 30.625, 28.7}) {
    const Bands bands(700, bin_hz);
    Eigen::ArrayXf bins = Eigen::ArrayXf::Zero(700);
    bins.segment(1, 690).setRandom();
    EXPECT_NEAR(bands.sum(bins).sum(), bins.sum(), 1e-3);
    bands.spread(Bands::Values::Constant(0.3F), Bands::Values::Ones(), bins);
    EXPECT_LT((bins - 0.3F).abs().maxCoeff(), 1e-5);
  }
}

}  // namespace
}  // namespace earshot::enhance
