#include "earshot/enhance/enhancer.hpp"

#include <array>
#include <cmath>
#include <map>

#include "earshot/core/resample.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/eval/room.hpp"
#include "enhance/methods.hpp"
#include "enhance/stages.hpp"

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
  /// `mono` to the left, and inverted.
  static Audio in_stereo(const Audio& mono) {
    Audio stereo{{mono.format.sample_rate_hz, 2}};
    for (const float sample : mono.samples)
      stereo.samples.insert(stereo.samples.end(), {sample, -0.5F * sample});
    return stereo;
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
  // A mirror image of the speech's top octave, from 8 to 12 kHz, stands for the top of its fricatives.
  const auto mirrored = [](Audio audio) {
    for (std::size_t i = 1; i < audio.samples.size(); i += 2) audio.samples[i] *= -1;
    return audio;
  };
  const auto top_octave = [](Audio audio) {
    eval::mix_into(audio.samples, resample(resample(audio, 8000), 16000).samples, -1);
    return audio;
  };
  Audio input = clean(32000);
  const Audio top = top_octave(clean());
  eval::mix_into(input.samples, mirrored(resample(top, 32000)).samples, 0.5F);
  EXPECT_NEAR(level_db(resample(mirrored(run(input)), 16000).samples, top.samples), -6, 2.5);
}

TEST_P(Enhancement, DoesNotDependOnTheLevel) {
  Audio quiet = noisy();
  const Audio expected = run(quiet);
  eval::set_rms(quiet.samples, 1e-4F);
  EXPECT_GT(eval::si_sdr_db(run(quiet).samples, expected.samples), 40);
}

TEST_P(Enhancement, KeepsTheStereoImage) {
  const Audio mono = noisy();
  const Audio result = run(in_stereo(mono));
  std::array<std::vector<float>, 2> sides;
  for (std::size_t i = 0; i < result.samples.size(); ++i)
    sides.at(i % 2).push_back(result.samples[i] * (i % 2 == 0 ? 1.F : -2.F));
  EXPECT_LT(max_difference(sides[0], sides[1]), 1e-6);
  EXPECT_GT(eval::si_sdr_db(sides[0], run(mono).samples), 40);
}

TEST_P(Enhancement, AStreamInPlaceGivesTheWholeFilesResultAfterItsLatency) {
  const Audio input = noisy(22050);
  EXPECT_LT(difference_in_blocks(input, {.method = GetParam()}), 1e-6);
  EXPECT_LT(difference_in_blocks(input, {.method = GetParam(), .dereverb = true}), 1e-6);
  EXPECT_EQ(Enhancer({}, {.method = GetParam()}).latency_frames(),
            16 * (GetParam() == Method::kPhase ? 61 : 32));
}

TEST_P(Enhancement, AfterAResetAStreamIsAsNew) {
  for (const int rate_hz : {16000, 44100}) {
    const Audio input = in_stereo(excerpt(noisy(rate_hz), 0, 2));
    std::vector<float> expected = input.samples;
    const bool dereverb = rate_hz == 16000;
    Enhancer(input.format, {.method = GetParam(), .max_attenuation_db = 12, .dereverb = dereverb})
        .process(expected, expected);

    Enhancer stream(input.format, {.method = GetParam(), .dereverb = dereverb});
    std::vector<float> samples = in_stereo(excerpt(noisy(rate_hz), 1, 1.503)).samples;
    stream.process(samples, samples);
    stream.set_max_attenuation_db(12);
    stream.reset();
    samples = input.samples;
    stream.process(samples, samples);
    EXPECT_EQ(max_difference(samples, expected), 0) << rate_hz;
  }
}

TEST_P(Enhancement, TheStrengthChangesWithoutAClick) {
  const Audio noise = resample(scenes::fan_noise({}, 4), 48000);
  Audio output = noise;
  Enhancer stream(noise.format, {.method = GetParam(), .max_attenuation_db = 12});
  std::span<float> rest = output.samples;
  for (const float decibels : {0.F, 60.F, 6.F, 6.F}) {
    stream.process(rest.first(48000), rest.first(48000));
    stream.set_max_attenuation_db(decibels);
    rest = rest.subspan(48000);
  }
  const auto gain_db = [&](double start_s, double seconds) {
    return level_db(excerpt(output, start_s + stream.latency_frames() / 48000.0, seconds).samples,
                    excerpt(noise, start_s, seconds).samples);
  };
  EXPECT_NEAR(gain_db(0.5, 0.4), -12, 1);
  EXPECT_NEAR(gain_db(1.1, 0.8), 0, 0.01);
  EXPECT_LT(gain_db(2.3, 0.6), -13);
  EXPECT_NEAR(gain_db(3.3, 0.6), -6, 0.5);
  for (int step = 0; step < 40; ++step)
    EXPECT_NEAR(gain_db(0.9 + 0.005 * step, 0.005), gain_db(0.905 + 0.005 * step, 0.005), 3.5) << step;
  // The input ends at 8 kHz, and a click would reach far above that.
  EXPECT_LT(max_difference(excerpt(output, 0.5, 3).samples,
                           excerpt(resample(resample(output, 24000), 48000), 0.5, 3).samples),
            2e-5);
  EXPECT_THAT([&] { stream.set_max_attenuation_db(NAN); }, FailsWith("attenuation"));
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
    Audio audio = in_stereo(resample(excerpt(noisy(), 0, 1), rate_hz));
    const int at_start = allocations;
    Enhancer stream(audio.format, {.method = GetParam(), .dereverb = rate_hz <= 44100});
    const int after_construction = allocations;
    stream.process(audio.samples, audio.samples);
    stream.set_max_attenuation_db(6);
    stream.process(audio.samples, audio.samples);
    stream.reset();
    stream.process(audio.samples, audio.samples);
    const int after_processing = allocations;
    EXPECT_GT(after_construction, at_start);
    EXPECT_EQ(after_processing, after_construction) << rate_hz;
  }
}

TEST_P(Enhancement, TheAudioPathNeedsUnder32KilobytesOfStack) {
  for (const int rate_hz : {8000, 11025, 16000, 22050, 44100, 48000, 96000, 192000}) {
    Audio audio = in_stereo(resample(excerpt(noisy(), 0, 1), rate_hz));
    Enhancer stream(audio.format, {.method = GetParam(), .dereverb = rate_hz == 16000});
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

INSTANTIATE_TEST_SUITE_P(Methods, Enhancement, testing::ValuesIn(kMethods), name_of);

}  // namespace
}  // namespace earshot::enhance
