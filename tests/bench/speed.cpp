// The speed of each library call, on a 2 s clip and on an hour, and of the streams in blocks of 64 samples.
// `audio_s` is a rate: times real time. `worst_us` is the longest that a block took.

#include <benchmark/benchmark.h>

#include <chrono>
#include <thread>

#include "demo/scenes.hpp"
#include "earshot/core/resample.hpp"

#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/pipeline/diarize.hpp"

namespace earshot {
namespace {

using scenes::Talker;

constexpr std::size_t kBlockFrames = 64;

/// A scene at the benchmark's rate, repeated to its length.
class Repeated final : public AudioSource {
 public:
  Repeated(const Audio& scene, const benchmark::State& state)
      : scene_(resample(scene, static_cast<int>(state.range(1)))), frames_(state.range(0) * state.range(1)) {}

  [[nodiscard]] AudioFormat format() const override { return scene_.format; }
  [[nodiscard]] std::optional<std::int64_t> frames() const override { return frames_; }
  void rewind() override { done_ = 0; }
  std::span<float> read(std::span<float> buffer) override {
    const std::size_t channels = scene_.format.channels;
    const std::size_t at = done_ % scene_.samples.size();
    const std::size_t count = std::min(
        {buffer.size() / channels * channels, scene_.samples.size() - at, frames_ * channels - done_});
    std::copy_n(&scene_.samples[at], count, buffer.begin());
    done_ += count;
    return buffer.first(count);
  }

 private:
  Audio scene_;
  std::int64_t frames_;
  std::size_t done_ = 0;
};

const Timeline& turns() {
  static const Timeline timeline{{0, 9, "0"}, {7, 15, "1"}, {14, 21, "2"}, {19, 24, "0"}};
  return timeline;
}

Audio noisy() {
  Audio audio = scenes::speech(Talker::kReader);
  eval::add_noise(audio.samples, scenes::fan_noise({}, 10).samples, 5);
  return audio;
}

Audio conversation() {
  Audio audio = scenes::track(Talker::kReader, turns(), "0", 24);
  eval::mix_into(audio.samples, scenes::track(Talker::kWoman, turns(), "1", 24).samples);
  eval::mix_into(audio.samples, scenes::track(Talker::kCardPlayer, turns(), "2", 24).samples);
  return audio;
}

Audio meeting() {
  return scenes::meeting(scenes::circular_array(8, 0.1),
                         {{Talker::kReader, 10}, {Talker::kWoman, 130}, {Talker::kCardPlayer, 220}}, turns(),
                         24);
}

diarize::MicrophoneArray circle() {
  const std::vector<Position> microphones = scenes::circular_array(8, 0.1);
  return diarize::MicrophoneArray({microphones.begin(), microphones.end()});
}

int threads_of(const benchmark::State& state) { return static_cast<int>(state.range(2)); }

constexpr auto kDiscard = [](auto... /*unused*/) {};

void measure(benchmark::State& state, const Audio& scene, const std::function<void(AudioSource&)>& call) {
  Repeated source(scene, state);
  while (state.KeepRunning()) {
    source.rewind();
    call(source);
  }
  state.counters["audio_s"] = {static_cast<double>(state.range(0)),
                               benchmark::Counter::kIsIterationInvariantRate};
}

void measure_blocks(benchmark::State& state, const Audio& scene,
                    const std::function<void(std::span<float>)>& take) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::micro> worst{};
  std::vector<float> buffer(kBlockFrames * scene.format.channels);
  measure(state, scene, [&](AudioSource& source) {
    for (auto block = source.read(buffer); !block.empty(); block = source.read(buffer)) {
      const Clock::time_point start = Clock::now();
      take(block);
      worst = std::max<decltype(worst)>(worst, Clock::now() - start);
    }
  });
  state.counters["worst_us"] = worst.count();
}

void enhance_whole(benchmark::State& state, enhance::Method method) {
  measure(state, noisy(), [&](AudioSource& source) {
    enhance::enhance(source, kDiscard, {.method = method, .threads = threads_of(state)});
  });
}

void enhance_stream(benchmark::State& state, enhance::Method method) {
  enhance::Enhancer stream({static_cast<int>(state.range(1)), 1}, {.method = method});
  measure_blocks(state, noisy(), [&](std::span<float> block) { stream.process(block, block); });
}

void diarize_array(benchmark::State& state, bool separates) {
  const pipeline::Options options{.dictionary = circle(), .threads = threads_of(state)};
  measure(state, meeting(), [&](AudioSource& source) {
    const pipeline::Diarization found = pipeline::diarize(source, options);
    if (separates) pipeline::separate(source, found, kDiscard, options);
  });
}

void diarize_alone(benchmark::State& state, Audio (*scene)()) {
  measure(state, scene(),
          [&](AudioSource& source) { pipeline::diarize(source, {.threads = threads_of(state)}); });
}

void diarize_stream(benchmark::State& state) {
  diarize::OnlineDiarizer stream({static_cast<int>(state.range(1)), 8}, circle(), {});
  measure_blocks(state, meeting(), [&](std::span<float> block) { stream.push(block); });
}

void extract_one(benchmark::State& state, bool fast) {
  const extract::Voice voice(scenes::excerpt(scenes::speech(Talker::kReader), 14, 10));
  measure(state, conversation(), [&](AudioSource& source) {
    extract::extract(source, voice, kDiscard, {.threads = threads_of(state), .fast = fast});
  });
}

void extract_all(benchmark::State& state) {
  const pipeline::Options options{.threads = threads_of(state)};
  measure(state, conversation(), [&](AudioSource& source) {
    pipeline::separate(source, pipeline::diarize(source, options), kDiscard, options);
  });
}

void stream_sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgsProduct({{60}, {16000, 48000}})
      ->ArgNames({"seconds", "rate"})
      ->Unit(benchmark::kMillisecond);
}

void whole_sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgsProduct({{2, 360, 3600}, {16000, 48000}, {1, std::thread::hardware_concurrency()}})
      ->ArgNames({"seconds", "rate", "threads"})
      ->Unit(benchmark::kMillisecond)
      ->UseRealTime();
}

BENCHMARK_CAPTURE(enhance_whole, neural, enhance::Method::kNeural)->Apply(whole_sizes);
BENCHMARK_CAPTURE(enhance_whole, phase, enhance::Method::kPhase)->Apply(whole_sizes);
BENCHMARK_CAPTURE(enhance_whole, amplitude, enhance::Method::kAmplitude)->Apply(whole_sizes);
BENCHMARK_CAPTURE(diarize_array, turns, false)->Apply(whole_sizes);
BENCHMARK_CAPTURE(diarize_array, tracks, true)->Apply(whole_sizes);
BENCHMARK_CAPTURE(diarize_alone, no_geometry, meeting)->Apply(whole_sizes);
BENCHMARK_CAPTURE(diarize_alone, one_channel, conversation)->Apply(whole_sizes);
BENCHMARK_CAPTURE(extract_one, best, false)->Apply(whole_sizes);
BENCHMARK_CAPTURE(extract_one, fast, true)->Apply(whole_sizes);
BENCHMARK(extract_all)->Apply(whole_sizes);
BENCHMARK_CAPTURE(enhance_stream, neural, enhance::Method::kNeural)->Apply(stream_sizes);
BENCHMARK_CAPTURE(enhance_stream, phase, enhance::Method::kPhase)->Apply(stream_sizes);
BENCHMARK_CAPTURE(enhance_stream, amplitude, enhance::Method::kAmplitude)->Apply(stream_sizes);
BENCHMARK(diarize_stream)->Apply(stream_sizes);

}  // namespace
}  // namespace earshot
