#include "core/simd/fast_math.hpp"
#include "earshot/core/audio_source.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/core/stft.hpp"
#include "support/support.hpp"

namespace earshot {
namespace {

TEST(FastMath, KeepsItsStatedErrors) {
  for (int step = -8000; step <= 8000; ++step) {
    const float x = static_cast<float>(step) / 100;
    ASSERT_NEAR(fast_exp(x) / std::exp(x), 1, 2e-4) << x;
    ASSERT_NEAR(fast_log(std::exp(x)), x, 1.1e-4) << x;
    ASSERT_NEAR(fast_logistic(3 * x), 1 / (1 + std::exp(-3.0 * x)), 1e-4) << x;
  }
}

TEST(Stft, ReconstructsAnyShapeFromAnyBlocks) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const int size = 2 * static_cast<int>(2 + random() % 400);
    const StftShape shape{size, static_cast<int>(1 + random() % (size / 2)),
                          trial % 2 == 0 ? Window::kHann : Window::kRootHann};
    const int channels = 1 + trial % 3;
    const Audio input =
        scenes::fan_noise({8000, channels}, static_cast<double>(random() % 3000) / 8000, trial);
    StftAnalyzer analyzer(shape, channels);
    StftSynthesizer synthesizer(shape, channels);
    std::vector<float> output;
    const auto on_frame = [&](Spectrum spectrum) { append_to(output)(synthesizer.push(spectrum)); };
    for (const auto block : random_blocks(input, random)) analyzer.push(block, on_frame);
    analyzer.finish(on_frame);
    const std::size_t delay = shape.delay() * channels;
    ASSERT_GE(output.size(), delay + input.samples.size());
    EXPECT_LT(max_difference(std::span(output).subspan(delay, input.samples.size()), input.samples), 1e-6)
        << size << ", " << shape.hop;
  }
}

TEST(Stft, PutsAToneInItsBin) {
  std::vector<std::complex<float>> last;
  StftAnalyzer({512, 128, Window::kHann}, 1).push(tone({}, 1000, 0.1, 1).samples, [&](Spectrum spectrum) {
    last.assign(spectrum.begin(), spectrum.end());
  });
  EXPECT_NEAR(std::abs(last.at(32)), 512 / 4.0, 0.01);
  EXPECT_NEAR(std::abs(last.at(35)), 0, 0.01);
}

TEST(Stft, RefusesAHopThatCannotBeInverted) {
  EXPECT_THAT([] { StftAnalyzer({512, 257}, 1); }, FailsWith("hop is 257"));
}

TEST(Resample, KeepsATonesPitchLevelAndPhase) {
  for (const int rate_hz : {8000, 11025, 44100, 192000}) {
    const Audio result = resample(tone({16000, 2}, 440, 1), rate_hz);
    const Audio expected = tone({rate_hz, 2}, 440, 1);
    ASSERT_EQ(result.frames(), rate_hz);
    const auto middle = [&](const Audio& audio) {
      return std::span(audio.samples).subspan(rate_hz / 2, rate_hz);
    };
    EXPECT_LT(max_difference(middle(result), middle(expected)), 1e-3);
  }
}

TEST(Resample, DoesNotDependOnTheBlocks) {
  std::mt19937 random(2);
  const Audio input = scenes::fan_noise({44100, 2}, 1);
  Resampler resampler(input.format, 16000);
  std::vector<float> output;
  for (const auto block : random_blocks(input, random)) append_to(output)(resampler.process(block));
  append_to(output)(resampler.finish());
  EXPECT_EQ(max_difference(output, resample(input, 16000).samples), 0);
}

TEST(Resample, MonoIsTheMeanOfTheChannels) {
  EXPECT_THAT(to_mono({{16000, 2}, {1, 0, 0.5, 1}}, 16000), testing::ElementsAre(0.5, 0.75));
}

TEST(Drain, ReportsProgressAndCanBeCancelled) {
  const Audio audio = tone({}, 440, 1);
  MemorySource source(audio);
  std::vector<float> seen;
  EXPECT_THROW(drain(source, append_to(seen), [](double share) { return share < 0.5; }), Cancelled);
  EXPECT_EQ(seen.size(), 8000U);
}

}  // namespace
}  // namespace earshot
