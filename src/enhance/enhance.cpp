#include <algorithm>

#include "core/block_reader.hpp"
#include "core/check.hpp"
#include "core/denormals.hpp"
#include "core/parallel.hpp"
#include "core/trimmed_sink.hpp"
#include "enhance/stages.hpp"

namespace earshot::enhance {
namespace {

/// Enough to be worth handing to another thread, and few enough to stay in the cache.
constexpr std::size_t kBatchSamples = 12288;

std::size_t hops_in_batch(const Stages& stages, const AudioSource& source) {
  if (source.is_live()) return 1;
  constexpr std::size_t kRun = NeuralGuide::kMaxFrames;
  const std::size_t hops = std::max<std::size_t>(kBatchSamples / stages.hop_samples(), 1);
  return stages.is_neural() && source.format().channels <= 8 ? (hops + kRun - 1) / kRun * kRun : hops;
}

}  // namespace

void enhance(AudioSource& noisy, const AudioSink& sink, const Options& options, const Progress& progress) {
  Stages stages(noisy.format(), options);
  const std::size_t hop = stages.hop_samples();
  const std::size_t batch = hops_in_batch(stages, noisy) * hop;
  const std::int64_t delay = std::int64_t{stages.delay_frames()} * noisy.format().channels;
  TrimmedSink aligned(sink, delay);
  std::vector<float> input;
  std::vector<float> output;
  const auto finish = [&](std::span<Hop> hops) {
    output.clear();
    {
      const FlushDenormals flush;
      for (Hop& each : hops) append_to(output)(stages.synthesize(each));
    }
    aligned(output);
  };

  std::vector<std::vector<Hop>> batches;
  OrderedWork guiding(noisy.is_live() ? 1 : options.threads, true);
  batches.assign(guiding.max_pending() + 1, stages.make_hops(batch / hop));
  BlockReader reader(noisy, progress);
  std::int64_t length = 0;
  for (std::size_t index = 0; static_cast<std::int64_t>(index * batch) < length + delay; ++index) {
    const std::span<const float> samples = reader.fill(input, 0, batch);
    check_samples(samples);
    length += std::ssize(samples);
    if (samples.size() < batch) aligned.end_at(length);
    input.resize(samples.size());
    input.resize(batch);
    const std::size_t owed = length + delay - index * batch;
    const std::span<Hop> hops =
        std::span(batches[index % batches.size()]).first((std::min(owed, batch) + hop - 1) / hop);
    {
      const FlushDenormals flush;
      for (std::size_t each = 0; each < hops.size(); ++each)
        stages.analyze(std::span(input).subspan(each * hop, hop), hops[each]);
    }
    guiding.add([&, hops]() -> HandOn {
      stages.guide(hops);
      return [&finish, hops] { finish(hops); };
    });
  }
  guiding.finish();
}

Audio enhance(const Audio& noisy, const Options& options) {
  MemorySource source(noisy);
  Audio result{.format = noisy.format};
  result.samples.reserve(noisy.samples.size());
  enhance(source, append_to(result.samples), options);
  return result;
}

}  // namespace earshot::enhance
