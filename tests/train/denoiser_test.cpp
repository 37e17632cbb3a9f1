#include "earshot/core/resample.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "nn/weight_file.hpp"
#include "train/corpus.hpp"
#include "train/data/noisy_speech.hpp"

namespace earshot::train {
namespace {

using enhance::Bands;
using DenoiserTraining = WithCorpus;

TEST_F(DenoiserTraining, AGrownModelStartsAsTheOneThatItGrewFrom) {
  const RunOptions run{.output = "grown",
                       .start_from = EARSHOT_ROOT "/tests/enhance/denoiser-v1.safetensors",
                       .max_steps = 1,
                       .batch = 1,
                       .passes = 1,
                       .crop_s = 1,
                       .validation_cases = 2};
  train_denoiser(data(), run, {.blocks = 6, .ahead_blocks = 2, .refiner_blocks = 1});
  const auto shape = enhance::DenoiserShape::read(nn::WeightFile::read("grown"));
  EXPECT_EQ(std::tuple(shape.version, shape.blocks, shape.ahead_blocks, shape.refiner_blocks),
            std::tuple(2, 6, 2, 1));
  Audio noisy = speech(Talker::kWoman);
  eval::add_noise(noisy.samples, scenes::fan_noise({}, 6).samples, 5);
  const auto with = [&](const fs::path& model) {
    return enhance::enhance(noisy, {.model = enhance::Model(model)}).samples;
  };
  EXPECT_GT(eval::si_sdr_db(with("grown"), with(run.start_from)), 35);
}

TEST_F(DenoiserTraining, ACorpusKeepsItsRatesOnlyIfAsked) {
  Audio wide = resample(excerpt(speech(Talker::kReader), 0, 12), 44100);
  write_audio("speech/s0/0.wav", resample(wide, 16000));
  wide.samples.insert(wide.samples.begin(), 3UL * 44100, 0.F);
  write_audio("speech/s1/0.wav", wide);
  const Corpus full({data().speech}, {{.max_rate_hz = kFullRateHz}});
  ASSERT_EQ(full.speakers()[1].rate_hz(), 44100);
  EXPECT_NEAR(static_cast<double>(full.speakers()[1].size()) / 44100,
              static_cast<double>(full.speakers()[0].size()) / kRateHz, 0.3);
  EXPECT_EQ(Corpus({data().speech}).speakers()[1].rate_hz(), kRateHz);
}

TEST(Spectrogram, AToneLandsInItsBinAtAnyRateAndMovesWithTheSpeed) {
  for (const int rate_hz : {16000, 44100, 48000}) {
    for (const double speed : {0.9, 1.0, 1.25}) {
      const Spectrogram frames =
          spectrogram_of(tone({rate_hz, 1}, 2000, 0.2).samples, hop_for(rate_hz, speed),
                         Eigen::ArrayXf::Ones(bins_at(kRateHz)));
      Eigen::Index peak = 0;
      frames.col(4).abs2().maxCoeff(&peak);
      EXPECT_NEAR(static_cast<double>(peak) * kBinHz, 2000 * speed, 80);
    }
  }
}

TEST_F(DenoiserTraining, ExamplesAreConsistentAndSomeHaveTrebleOrARoom) {
  write_audio("noise/clip.wav", scenes::fan_noise({44100, 1}, 0.3));
  write_audio("noise/long.wav", scenes::fan_noise({48000, 1}, 5));
  const Corpus corpus({data().speech, {"noise"}}, {{.max_rate_hz = kFullRateHz}});
  const Augmentation augmentation(corpus);
  const NoisySpeechMixer mixer(augmentation);
  Random random(3);
  int with_treble = 0;
  int in_rooms = 0;
  for (int count = 0; count < 80; ++count) {
    const NoisySpeech example = mixer.training_example(count % 2 == 0 ? 0.25 : 1, 0.4, random);
    ASSERT_TRUE(example.levels.allFinite() && example.snrs.allFinite() && example.patches.allFinite());
    // Cauchy and Schwarz: no gain and no turn can make an error below zero.
    const auto fine = [](const Matrix& all) { return all.leftCols<Bands::kFine>().array(); };
    EXPECT_TRUE((fine(example.along).square() + example.across.array().square() <=
                 1.001F * fine(example.clean_power) * fine(example.noisy_power) + 1e-20F)
                    .all());
    with_treble += static_cast<int>(example.noisy_power.rightCols<30>().sum() > 0);
    in_rooms += static_cast<int>(example.dry_power.sum() < 0.9F * example.clean_power.sum());
  }
  EXPECT_THAT(with_treble, testing::AllOf(testing::Gt(3), testing::Lt(40)));
  EXPECT_THAT(in_rooms, testing::AllOf(testing::Gt(10), testing::Lt(45)));
}

}  // namespace
}  // namespace earshot::train
