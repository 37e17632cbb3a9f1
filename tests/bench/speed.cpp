// The speed of each library call, on a 2 s clip and on five minutes. `audio_s` is a rate: times real time.

#include <benchmark/benchmark.h>

#include "demo/scenes.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/diarize/diarizer.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/extract/extractor.hpp"

namespace earshot {
namespace {

using scenes::Talker;

Audio sized(const Audio& audio, const benchmark::State& state) {
  return resample(scenes::excerpt(audio, 0, static_cast<double>(state.range(0))),
                  static_cast<int>(state.range(1)));
}

template <class Call>
void measure(benchmark::State& state, const Call& call) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(call());
  state.counters["audio_s"] = {static_cast<double>(state.range(0)),
                               benchmark::Counter::kIsIterationInvariantRate};
}

void enhancement(benchmark::State& state, enhance::Method method) {
  Audio noisy = scenes::speech(Talker::kReader);
  eval::add_noise(noisy.samples, scenes::fan_noise({}, 10).samples, 5);
  noisy = sized(noisy, state);
  measure(state, [&] { return enhance::enhance(noisy, {.method = method}); });
}

void diarization(benchmark::State& state, bool online) {
  const std::vector<Position> microphones = scenes::circular_array(8, 0.1);
  const diarize::MicrophoneArray array({microphones.begin(), microphones.end()});
  const Audio meeting = sized(
      scenes::meeting(microphones, {{Talker::kReader, 10}, {Talker::kWoman, 130}, {Talker::kCardPlayer, 220}},
                      {{0, 8, "0"}, {7, 14, "1"}, {14, 20, "2"}}, 20),
      state);
  measure(state, [&] {
    return online ? diarize::OnlineDiarizer(meeting.format, array, {}).push(meeting.samples)
                  : diarize::diarize(meeting, array).timeline;
  });
}

void extraction(benchmark::State& state) {
  const Audio reader = scenes::speech(Talker::kReader);
  const extract::Voice voice(scenes::excerpt(reader, 14, 10));
  Audio mixture = scenes::excerpt(reader, 0, 14);
  eval::add_noise(mixture.samples, scenes::speech(Talker::kWoman).samples, 0);
  mixture = sized(mixture, state);
  measure(state, [&] { return extract::extract(mixture, voice); });
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgsProduct({{2, 300}, {16000, 48000}})
      ->ArgNames({"seconds", "rate"})
      ->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(enhancement, neural, enhance::Method::kNeural)->Apply(sizes);
BENCHMARK_CAPTURE(enhancement, phase, enhance::Method::kPhase)->Apply(sizes);
BENCHMARK_CAPTURE(enhancement, amplitude, enhance::Method::kAmplitude)->Apply(sizes);
BENCHMARK_CAPTURE(diarization, batch, false)->Apply(sizes);
BENCHMARK_CAPTURE(diarization, online, true)->Apply(sizes);
BENCHMARK(extraction)->Apply(sizes);

}  // namespace
}  // namespace earshot
