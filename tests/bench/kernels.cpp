// Each hot kernel at its shipped sizes, and the limits of the core that it runs on. `products` and `bytes`
// are rates. Run it in the `release` build. The argument `isa` is the index of an `Isa`.

#include <benchmark/benchmark.h>
#ifdef __AVX512VNNI__
#include <immintrin.h>
#endif

#include "../support/isas.hpp"
#include "core/dsp/fft.hpp"
#include "diarize/cmm/cmm.hpp"
#include "diarize/dictionary/dictionary.hpp"
#include "nn/eigen_backend.hpp"

namespace earshot {
namespace {

using Eigen::Index;

void measure(benchmark::State& state, const char* unit, Index count, const std::function<void()>& run) {
  while (state.KeepRunning()) {
    run();
    benchmark::ClobberMemory();
  }
  state.counters[unit] = {static_cast<double>(count), benchmark::Counter::kIsIterationInvariantRate};
}

Isa isa_of(const benchmark::State& state) { return static_cast<Isa>(state.range(0)); }

void each_isa(benchmark::internal::Benchmark* benchmark) {
  for (const Isa isa : supported_isas()) benchmark->Arg(static_cast<int>(isa));
  benchmark->ArgName("isa");
}

#ifdef __AVX512VNNI__
/// Products of bytes in registers, none of which waits for another. Those of 16 bits are half as many.
void limit_of_products(benchmark::State& state) {
  constexpr int kSums = 12;
  constexpr int kRounds = 10000;
  measure(state, "products", 64L * kSums * kRounds, [] {
    __m512i sums[kSums] = {};  // NOLINT(modernize-avoid-c-arrays): a template argument loses the alignment
    const __m512i factor = _mm512_set1_epi32(1);
    for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
      for (__m512i& sum : sums) asm volatile("vpdpbusd %1, %1, %0" : "+v"(sum) : "v"(factor));
    }
  });
}
BENCHMARK(limit_of_products);
#endif

/// Reads as much as the second-level cache holds with ease.
void limit_of_cache(benchmark::State& state) {
  const Eigen::Array<int, 128, Eigen::Dynamic> words = Eigen::ArrayXXi::Ones(128, 512);
  measure(state, "bytes", 4 * words.size(), [&] {
    Eigen::Array<int, 128, 1> sums = words.col(0);
    for (Index column = 1; column < words.cols(); ++column) sums += words.col(column);
    benchmark::DoNotOptimize(sums.sum());
  });
}
BENCHMARK(limit_of_cache);

void product(benchmark::State& state, Index rows, Index inputs, Index outputs, nn::Factors factors) {
  const nn::PackedLinear layer(Matrix::Random(inputs, outputs), Matrix::Zero(1, outputs), factors,
                               isa_of(state));
  const Matrix input = Matrix::Random(rows, inputs);
  Matrix output(rows, outputs);
  measure(state, "products", rows * inputs * outputs,
          [&] { layer.apply_normalized(as_span(input), as_span(output)); });
}
BENCHMARK_CAPTURE(product, extractor, 48, 256, 512, nn::Factors::kCoarse)->Apply(each_isa);
BENCHMARK_CAPTURE(product, denoiser, 24, 192, 192, nn::Factors::kCoarse)->Apply(each_isa);
BENCHMARK_CAPTURE(product, refiner, 48, 96, 192, nn::Factors::kCoarse)->Apply(each_isa);
BENCHMARK_CAPTURE(product, encoder, 48, 192, 384, nn::Factors::kFine)->Apply(each_isa);

diarize::Classes circle_of_eight() {
  return diarize::Dictionary(diarize::array_presets().at("ami"))
      .impl()
      .at(Eigen::ArrayXf::LinSpaced(128, 250, 6600));
}

/// It reads its table and writes the likelihoods.
void watson(benchmark::State& state) {
  const std::vector<diarize::Watson> classes = circle_of_eight().distributions;
  const diarize::WatsonTable table(classes, isa_of(state));
  const Index words = (multiplies_bytes(isa_of(state)) ? 4 : 8) + 2;
  measure(state, "bytes", 4 * words * std::ssize(classes) * classes[0].centroids.cols(),
          [&] { benchmark::DoNotOptimize(table.evaluate(classes[0].centroids)); });
}
BENCHMARK(watson)->Apply(each_isa);

/// An iteration reads the likelihoods twice.
void mixture(benchmark::State& state) {
  const diarize::Likelihoods likelihoods = diarize::Likelihoods::Random(128, 97).cwiseAbs();
  measure(state, "bytes", 8 * 8 * likelihoods.size(), [&] {
    Eigen::VectorXf weights = diarize::mostly_diffuse(likelihoods.cols());
    diarize::fit_weights(likelihoods, 8, weights, isa_of(state));
  });
}
BENCHMARK(mixture)->Apply(each_isa);

/// By the usual count of 2.5 N log₂ N.
void fft(benchmark::State& state) {
  RealFft transform(1024);
  measure(state, "flops", 25600, [&] { transform.forward(); });
}
BENCHMARK(fft);

}  // namespace
}  // namespace earshot
