#include "earshot/enhance/enhancer.hpp"

#include <array>
#include <cmath>

#include "earshot/core/resample.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "support/support.hpp"

#ifndef EARSHOT_SANITIZED
namespace {
thread_local int allocations = 0;
}

// Both `new` and Eigen get their memory here.
extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
#endif

namespace earshot::enhance {
namespace {

class Enhancement : public testing::TestWithParam<Method> {
 protected:
  static Audio clean(int rate_hz = 16000) {
    return resample(excerpt(speech(Talker::kReader), 0, 4), rate_hz);
  }
  static Audio noisy(int rate_hz = 16000) {
    Audio audio = clean();
    eval::add_noise(audio.samples, scenes::fan_noise({}, 4).samples, 5);
    return resample(audio, rate_hz);
  }
  static Audio run(const Audio& audio) { return enhance(audio, {.method = GetParam()}); }
};

TEST_P(Enhancement, RaisesTheSiSdrOfRealSpeechAtAnyRate) {
  for (const int rate_hz : {8000, 16000, 22050, 44100, 192000}) {
    const Audio before = noisy(rate_hz);
    const Audio truth = clean(rate_hz);
    EXPECT_GT(eval::si_sdr_db(run(before).samples, truth.samples),
              eval::si_sdr_db(before.samples, truth.samples) + 0.7)
        << rate_hz;
  }
}

TEST_P(Enhancement, AttenuatesNoiseUpToTheLimit) {
  const Audio noise = scenes::fan_noise({}, 3);
  EXPECT_NEAR(
      level_db(enhance(noise, {.method = GetParam(), .max_attenuation_db = 9}).samples, noise.samples), -9,
      1);
  EXPECT_LT(level_db(run(noise).samples, noise.samples), -13);
}

TEST_P(Enhancement, WithNoAttenuationChangesNothing) {
  const Audio input = scenes::fan_noise({44100, 2}, 0.5);
  EXPECT_LT(
      max_difference(enhance(input, {.method = GetParam(), .max_attenuation_db = 0}).samples, input.samples),
      1e-6);
}

TEST_P(Enhancement, KeepsSpeechAbove8Kilohertz) {
  // A mirror image of the speech, from 16 to 24 kHz, stands for the top of its fricatives.
  const auto mirrored = [](Audio audio) {
    for (std::size_t i = 1; i < audio.samples.size(); i += 2) audio.samples[i] *= -1;
    return audio;
  };
  Audio input = clean(48000);
  const Audio top = mirrored(input);
  eval::mix_into(input.samples, top.samples, 0.1F);
  EXPECT_NEAR(level_db(resample(mirrored(run(input)), 16000).samples, clean().samples), -20, 2.5);
}

TEST_P(Enhancement, DoesNotDependOnTheLevel) {
  Audio quiet = noisy();
  const Audio expected = run(quiet);
  eval::set_rms(quiet.samples, 1e-4F);
  EXPECT_GT(eval::si_sdr_db(run(quiet).samples, expected.samples), 40);
}

TEST_P(Enhancement, KeepsTheStereoImage) {
  const Audio mono = noisy();
  Audio stereo{{16000, 2}};
  for (const float sample : mono.samples)
    stereo.samples.insert(stereo.samples.end(), {sample, -0.5F * sample});
  const Audio result = run(stereo);
  std::array<std::vector<float>, 2> sides;
  for (std::size_t i = 0; i < result.samples.size(); ++i)
    sides.at(i % 2).push_back(result.samples[i] * (i % 2 == 0 ? 1.F : -2.F));
  EXPECT_LT(max_difference(sides[0], sides[1]), 1e-6);
  EXPECT_GT(eval::si_sdr_db(sides[0], run(mono).samples), 40);
}

TEST_P(Enhancement, AStreamInPlaceGivesTheWholeFilesResultAfterItsLatency) {
  std::mt19937 random(6);
  const Audio input = noisy(22050);
  Enhancer stream(input.format, {.method = GetParam()});
  std::vector<float> output;
  for (const auto block : random_blocks(input, random)) {
    append_to(output)(block);
    stream.process(std::span(output).last(block.size()), std::span(output).last(block.size()));
  }
  const std::span<const float> aligned = std::span(output).subspan(stream.latency_frames());
  EXPECT_LT(max_difference(aligned, std::span<const float>(run(input).samples).first(aligned.size())), 1e-6);
  EXPECT_EQ(Enhancer({}, {.method = GetParam()}).latency_frames(),
            16 * (GetParam() == Method::kPhase ? 61 : 32));
}

#ifndef EARSHOT_SANITIZED
/// Runs `action` on a painted stack, and returns how many bytes of paint are gone.
std::ptrdiff_t stack_used(std::function<void()> action) {
  constexpr char kPaint = 0x5A;
  std::vector<char> stack(1 << 20, kPaint);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  const auto start = [](void* call) -> void* { return (*static_cast<decltype(action)*>(call))(), nullptr; };
  pthread_t thread{};
  EXPECT_EQ(pthread_create(&thread, &attributes, start, &action), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return stack.end() - std::ranges::find_if(stack, [](char byte) { return byte != kPaint; });
}

TEST_P(Enhancement, TheAudioPathDoesNotAllocate) {
  for (const int rate_hz : {8000, 16000, 44100, 48000, 192000}) {
    Audio audio = scenes::fan_noise({rate_hz, 2}, 0.5);
    const int at_start = allocations;
    Enhancer stream(audio.format, {.method = GetParam()});
    const int after_construction = allocations;
    stream.process(audio.samples, audio.samples);
    const int after_processing = allocations;
    EXPECT_GT(after_construction, at_start);
    EXPECT_EQ(after_processing, after_construction) << rate_hz;
  }
}

TEST_P(Enhancement, TheAudioPathNeedsUnder32KilobytesOfStack) {
  for (const int rate_hz : {8000, 11025, 16000, 22050, 44100, 48000, 96000, 192000}) {
    Audio audio = scenes::fan_noise({rate_hz, 2}, 0.5);
    Enhancer stream(audio.format, {.method = GetParam()});
    EXPECT_LT(stack_used([&] { stream.process(audio.samples, audio.samples); }), 32000) << rate_hz;
  }
}
#endif

TEST_P(Enhancement, SilenceAndAFewSamplesAreOrdinary) {
  for (const int frames : {0, 1, 100, 40000}) {
    const Audio silence{{}, std::vector<float>(frames)};
    EXPECT_EQ(max_difference(run(silence).samples, silence.samples), 0);
    const Audio offset{{}, std::vector<float>(frames, 0.5F)};
    EXPECT_LT(max_difference(run(offset).samples, silence.samples), 1);
  }
}

TEST_P(Enhancement, RefusesBadOptionsAndSamples) {
  EXPECT_THAT([] { Enhancer({}, {.method = GetParam(), .hop_ms = 40}); }, FailsWith("hop in ms is 40"));
  EXPECT_THAT([] { Enhancer({}, {.method = GetParam(), .max_attenuation_db = -3}); },
              FailsWith("attenuation"));
  std::vector<float> block{0, NAN};
  EXPECT_THAT([&] { Enhancer({}, {.method = GetParam()}).process(block, block); }, FailsWith("NaN"));
}

constexpr std::array kNames{"Neural", "Phase", "Amplitude"};

INSTANTIATE_TEST_SUITE_P(Methods, Enhancement,
                         testing::Values(Method::kNeural, Method::kPhase, Method::kAmplitude),
                         [](const auto& test) { return kNames.at(static_cast<std::size_t>(test.param)); });

}  // namespace
}  // namespace earshot::enhance
