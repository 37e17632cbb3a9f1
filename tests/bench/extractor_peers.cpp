// Times the extractor's network on one thread, beside itself in LibTorch and beside SpEx+ at the paper's
// size. Speed does not depend on the weights, so they are random. `audio_s` is a rate: times real time.

#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
#include <benchmark/benchmark.h>

#include "extract/model.hpp"
#include "train/backend/torch_backend.hpp"

namespace earshot::extract {
namespace {

constexpr int kSeconds = 8;
constexpr int kEmbedding = speaker::EncoderShape().embedding;
/// Four stacks of eight blocks, with 512 channels in each block's convolution.
constexpr ExtractorShape kSpexPlus{.front_end = FrontEnd::kWaveform, .blocks = 8};

template <class Backend>
void measure(benchmark::State& state, const ExtractorShape& shape, const Network<Backend>& network,
             const std::function<typename Backend::Tensor(const Matrix&)>& tensor) {
  const bool spectral = shape.front_end == FrontEnd::kStft;
  const auto input =
      tensor(spectral ? Matrix::Random(kSeconds * kRateHz / kStepSamples, kStepFeatures)
                      : Matrix::Random(kSeconds * kRateHz / kFilterStride, kFilterLengths.back()));
  const auto embedding = tensor(Matrix::Random(1, kEmbedding));
  while (state.KeepRunning()) {
    if (spectral) {
      benchmark::DoNotOptimize(std::get<0>(network)(input, input, embedding));
    } else {
      benchmark::DoNotOptimize(std::get<1>(network)(input, embedding));
    }
  }
  state.counters["audio_s"] = {kSeconds, benchmark::Counter::kIsIterationInvariantRate};
}

void network(benchmark::State& state, const ExtractorShape& shape, bool in_libtorch) {
  at::set_num_threads(1);
  const at::NoGradGuard no_gradients;
  train::Parameters parameters({}, at::kCPU, 1);
  const auto trainable = make_network<train::TorchBackend>(parameters, shape, kEmbedding);
  if (in_libtorch)
    return measure<train::TorchBackend>(
        state, shape, trainable, [](const Matrix& matrix) { return train::to_batch({matrix}, at::kCPU); });
  nn::WeightFile file = parameters.to_file();
  measure<MaskBackend>(state, shape, make_network<MaskBackend>(file, shape, kEmbedding), std::identity());
}

BENCHMARK_CAPTURE(network, stft_earshot, {}, false);
BENCHMARK_CAPTURE(network, stft_libtorch, {}, true);
BENCHMARK_CAPTURE(network, spex_plus_earshot, kSpexPlus, false);
BENCHMARK_CAPTURE(network, spex_plus_libtorch, kSpexPlus, true);

}  // namespace
}  // namespace earshot::extract
