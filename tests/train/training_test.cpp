#include <numeric>

#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/extract/extractor.hpp"
#include "enhance/pitch_model.hpp"
#include "extract/unverified.hpp"
#include "speaker/model.hpp"
#include "train/corpus.hpp"
#include "train/data/mix_mask.hpp"
#include "train/data/mixtures.hpp"
#include "train/data/pitch_labels.hpp"
#include "train/train.hpp"

namespace earshot::train {
namespace {

class Training : public WithCorpus {
 protected:
  static RunOptions steps(int count) {
    return {.output = "model",
            .max_steps = count,
            .learning_rate = 5e-3,
            .passes = 1,
            .crop_s = 0.5,
            .validation_cases = 4};
  }
  static Outcome make_encoder(RunOptions run) {
    run.output = "encoder";
    return train_encoder(data(), run, {.shape = {.channels = 16, .blocks = 1, .embedding = 8}});
  }
  static Outcome make_extractor(RunOptions run, extract::FrontEnd front_end = extract::FrontEnd::kStft) {
    run.start_from = "encoder";
    return train_extractor(
        data(), run,
        {.shape = {
             .front_end = front_end, .channels = 16, .hidden = 16, .stacks = 2, .blocks = 2, .filters = 32}});
  }

  /// The SI-SDR gain on a man and a woman who talk at once, as the mean over each being enrolled. No mask
  /// that ignores the enrolment can gain for both.
  static double gain_db(const char* model, bool fast = false) {
    const std::array voices{speech(Talker::kReader), speech(Talker::kWoman)};
    Audio mixture = excerpt(voices[0], 13, 3.001);
    eval::mix_into(mixture.samples, excerpt(voices[1], 13, 3.001).samples);
    double sum_db = 0;
    for (const Audio& voice : voices) {
      const Samples target = excerpt(voice, 13, 3.001).samples;
      sum_db += eval::si_sdr_db(
                    unverified(mixture, extract::Voice(excerpt(voice, 17, 6), extract::Model(model)), fast),
                    target) -
                eval::si_sdr_db(mixture.samples, target);
    }
    return sum_db / 2;
  }

  /// From the first fifth of the steps to the last.
  static double fall_of(const Outcome& outcome) {
    const std::ptrdiff_t fifth = std::ssize(outcome.losses) / 5;
    return (std::reduce(outcome.losses.begin(), outcome.losses.begin() + fifth) -
            std::reduce(outcome.losses.end() - fifth, outcome.losses.end())) /
           static_cast<double>(fifth);
  }
};

TEST_F(Training, TheLossesFallAndBothFrontEndsRunInTheLibrary) {
  EXPECT_GT(fall_of(make_encoder(steps(60))), 1);
  for (const extract::FrontEnd front_end : {extract::FrontEnd::kStft, extract::FrontEnd::kWaveform}) {
    RunOptions run = steps(200);
    run.batch = 8;
    EXPECT_GT(fall_of(make_extractor(run, front_end)), 0.5);
    EXPECT_GT(gain_db("model"), 0.5);
    const Audio mixture = excerpt(speech(Talker::kReader), 0, 3.001);
    const extract::Voice voice(mixture, extract::Model("model"));
    EXPECT_GT(eval::si_sdr_db(extract::extract(mixture, voice).samples, mixture.samples), 3);
  }
}

TEST_F(Training, EachAblationOfTheEncoderChangesItsLoss) {
  const auto loss_with = [](bool EncoderOptions::* left_out) {
    EncoderOptions options{.shape = {.channels = 16, .blocks = 1, .embedding = 8}};
    if (left_out != nullptr) options.*left_out = false;
    return train_encoder(data(), steps(2), options).losses.back();
  };
  const float whole = loss_with(nullptr);
  EXPECT_NEAR(loss_with(nullptr), whole, 2e-3);
  for (const auto left_out :
       {&EncoderOptions::attentive, &EncoderOptions::overlapped, &EncoderOptions::contrastive}) {
    EXPECT_GT(std::abs(loss_with(left_out) - whole), 2e-3);
  }
}

TEST_F(Training, TheRefinerJoinsAnExtractorAndLeavesItAsItWas) {
  make_encoder(steps(5));
  make_extractor(steps(200));
  RunOptions run = steps(100);
  run.start_from = "model";
  run.output = "refined";
  run.batch = 2;
  train_refiner(
      data(), run,
      extract::RefinerShape{.channels = 16, .blocks = 2, .full_band_stages = 1, .full_band_channels = 16});
  const Audio alone = excerpt(speech(Talker::kReader), 0, 3);
  const auto result = [&](const char* model, bool fast) {
    return unverified(alone, extract::Voice(alone, extract::Model(model)), fast);
  };
  EXPECT_EQ(max_difference(result("refined", true), result("model", false)), 0);
  EXPECT_GT(gain_db("refined"), std::max(gain_db("refined", true), 0.5));

  run = steps(1);
  run.start_from = "refined";
  run.output = "again";
  train_refiner(data(), run);
  EXPECT_EQ(nn::WeightFile::read("again").text("refiner.channels"), "16") << "it goes on with the refiner";
  run.output = "model";
  train_extractor(data(), run, {});
  EXPECT_GT(max_difference(result("model", true), result("model", false)), 0) << "it keeps the refiner";
}

TEST_F(Training, TheSpeakerModelLearnsFrozenOrTunedOrFromATeacherAndIsCalibrated) {
  SpeakerModelOptions options{.trunk = {.channels = 64, .layers = 1},
                              .head = {.channels = 24, .blocks = 1, .embedding = 16}};
  RunOptions run = steps(140);
  run.batch = 20;
  run.output = "teacher";
  Outcome outcome = train_speaker_model(data(), run, options);
  outcome.losses.erase(outcome.losses.begin(), outcome.losses.begin() + 31);  // while the margin grows
  EXPECT_GT(fall_of(outcome), 1);
  EXPECT_GT(speaker::Model("teacher").impl().calibration.clustering.slope, 1);

  const auto trunk_of = [](const char* path) {
    return nn::WeightFile::read(path).tensors.at("trunk.layer0.widen.weight");
  };
  run.max_steps = 3;
  run.start_from = "teacher";
  run.output = "next";
  for (const double rate : {0.0, 0.5}) {
    options.trunk_rate = rate;
    train_speaker_model(data(), run, options);
    EXPECT_EQ(trunk_of("next") == trunk_of("teacher"), rate == 0);
  }

  run.max_steps = 60;
  run.start_from.clear();
  options.teacher = "teacher";
  options.trunk.layers = 0;
  train_speaker_model(data(), run, options);
  const Audio voice = excerpt(speech(Talker::kWoman), 1, 0.5);
  const auto embedding = [&](const char* path) {
    return speaker::Model(path).impl().encoder().embed(voice.samples);
  };
  EXPECT_GT(embedding("next").dot(embedding("teacher")), 0.5);
}

TEST_F(Training, ANewExtractorLeavesSpeakersToTheSpeakerModel) {
  make_encoder(steps(1));
  make_extractor(steps(1));
  EXPECT_TRUE(extract::Model("model").speaker_model() == speaker::Model());
}

TEST_F(Training, BatchesThatArePreparedAheadAreTheSame) {
  RunOptions run = steps(8);
  run.learning_rate = 1e-7;  // so that rounding does not grow
  const std::vector<float> losses = make_encoder(run).losses;
  run.threads = 2;
  EXPECT_THAT(make_encoder(run).losses, testing::Pointwise(testing::FloatNear(0.05F), losses));
}

TEST_F(Training, ReplayedBatchesTeachToo) {
  RunOptions run = steps(60);
  run.replay = 8;
  run.threads = 2;
  const Outcome outcome = make_encoder(run);
  EXPECT_EQ(outcome.steps, 60);
  EXPECT_GT(fall_of(outcome), 1);
}

TEST_F(Training, ABadFileIsNamedAndSkipped) {
  write_file("speech/s1/bad.wav", "no audio");
  RunOptions run = steps(1);
  std::string log;
  run.log = [&](const std::string& line) { log += line; };
  make_encoder(run);
  EXPECT_THAT(log, HasSubstr("skipped speech/s1/bad.wav"));
  EXPECT_THAT(log, HasSubstr("6 speakers with"));
}

TEST_F(Training, TheDenoiserLearnsAndRunsInTheLibrary) {
  RunOptions run = steps(240);
  run.crop_s = 1.5;
  train_denoiser(data(), run, {.channels = 24, .blocks = 1});
  const Audio clean = speech(Talker::kWoman);
  Audio noisy = clean;
  eval::add_noise(noisy.samples, scenes::fan_noise({}, 6).samples, 0);
  EXPECT_GT(
      eval::si_sdr_db(enhance::enhance(noisy, {.model = enhance::Model("model")}).samples, clean.samples), 3);
}

TEST_F(Training, TheActivityNetworkLearns) {
  write_file("turns/a.rttm", to_rttm({{0, 2, "a"}, {1.5, 4, "b"}, {6, 7, "a"}}, "a"));
  RunOptions run = steps(150);
  run.crop_s = 2;
  EXPECT_GT(fall_of(train_activity(data(), run, "turns", {.channels = 16, .stacks = 1})), 0.05);
}

TEST(PitchLabeller, FindsTheFundamentalAndNoneInNoise) {
  Audio voice = tone({}, 123, 1, 0.03F);
  eval::mix_into(voice.samples, tone({}, 246, 1, 0.05F).samples);
  EXPECT_NEAR(PitchLabeller(voice.samples).pitch_hz(8000), 123, 0.5);
  EXPECT_EQ(PitchLabeller(scenes::fan_noise({}, 1).samples).pitch_hz(8000), 0);
}

TEST_F(Training, AResumedRunEndsAsAnUnbrokenOne) {
  make_encoder(steps(1));
  RunOptions run = steps(30);
  const std::vector<float> unbroken = make_extractor(run).losses;
  int asked = 0;
  run.checkpoint = "checkpoint";
  run.interrupted = [&] { return ++asked == 14; };
  EXPECT_EQ(make_extractor(run).steps, 13);
  EXPECT_THAT(
      make_extractor(run).losses,
      testing::Pointwise(testing::FloatNear(0.2F), std::vector(unbroken.begin() + 13, unbroken.end())));
}

TEST_F(Training, StopsOnItsTimeBudgetAndReportsOnUnseenSpeakers) {
  RunOptions run = steps(1 << 30);
  run.minutes = 0.005;
  std::string log;
  run.log = [&](const std::string& line) { log += line; };
  make_encoder(run);
  EXPECT_THAT(log, HasSubstr("6 speakers with"));
  EXPECT_THAT(log, HasSubstr("2 more for validation"));
  EXPECT_THAT(log, HasSubstr("equal error rate"));
}

TEST_F(Training, ThePitchModelLearnsVoicing) {
  EXPECT_LT(train_pitch_model(data(), {.output = "pitch"}, 20), 25);
  const enhance::PitchModel model = enhance::PitchModel::parse(read_file("pitch"));
  EXPECT_NEAR(model.voiced.components.col(0).sum(), 1, 1e-4);
}

TEST_F(Training, ALikeInterfererIsAnotherSpeedOfTheSameTalker) {
  const Corpus corpus({.speech = data().speech}, eval::TrainingFolders());
  const Augmentation augmentation(corpus);
  const MixtureSampler mixtures(augmentation);
  EXPECT_THAT(mixtures.like_voices(1), testing::Contains(4));
  for (std::size_t speaker = 0; speaker < corpus.speakers().size(); ++speaker)
    EXPECT_THAT(mixtures.like_voices(speaker), testing::Not(testing::Contains(speaker)));
}

TEST_F(Training, TargetAndEnrolmentHaveChannelsOfTheirOwn) {
  const auto is_narrow = [](const Samples& samples) {
    const Matrix powers = speaker::band_powers(samples);
    return powers.rightCols(40).sum() < 1e-4 * powers.sum();
  };
  const Corpus corpus({.speech = data().speech}, eval::TrainingFolders());
  const Augmentation augmentation(corpus);
  Random random(1);
  std::map<std::pair<bool, bool>, int> counts;
  for (const Mixture& example : MixtureSampler(augmentation)({.batch = 300, .crop_s = 1}, random)) {
    if (eval::rms(example.target) > 0) ++counts[{is_narrow(example.target), is_narrow(example.enrolment)}];
  }
  EXPECT_THAT(counts,
              testing::AllOf(testing::SizeIs(4), testing::Each(testing::Pair(testing::_, testing::Ge(15)))));
}

TEST(Sampling, MixMaskSilencesJustWhatItOverlapped) {
  Random random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const MixMask samples = mix_mask(Samples(1000, 1), Samples(1000, 1), 0.15, random);
    for (std::size_t i = 0; i < 1000; ++i) ASSERT_EQ(samples.masked[i], samples.overlapped[i] == 1 ? 1 : 0);
    EXPECT_LE(std::ranges::count(samples.masked, 0), 150);
  }
}

TEST(Sampling, EachPatternHasItsShareOfOverlap) {
  Random random(2);
  const std::vector<std::tuple<Pattern, double, double>> cases{{Pattern::kFullOverlap, 1, 1},
                                                               {Pattern::kPartialOverlap, 0.19, 1},
                                                               {Pattern::kBriefOverlap, 0.14, 0.3},
                                                               {Pattern::kOneTalker, 0, 0},
                                                               {Pattern::kTurns, 0, 0}};
  for (const auto& [pattern, least, most] : cases) {
    for (int trial = 0; trial < 20; ++trial) {
      Samples first(16000, 1);
      Samples second(16000, 1);
      arrange(pattern, first, second, random);
      const double overlap = std::inner_product(first.begin(), first.end(), second.begin(), 0.0) / 16000;
      EXPECT_THAT(overlap, testing::AllOf(testing::Ge(least - 0.01), testing::Le(most)));
      EXPECT_EQ(eval::rms(second) == 0, pattern == Pattern::kOneTalker);
    }
  }
}

}  // namespace
}  // namespace earshot::train
