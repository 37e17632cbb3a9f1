#include <algorithm>
#include <array>

#include "core/check.hpp"
#include "core/io/block_reader.hpp"

#include "core/dsp/trimmed_sink.hpp"
#include "core/parallel/parallel.hpp"
#include "enhance/stages.hpp"

namespace earshot::enhance {
namespace {

/// Enough to be worth handing to another thread, and few enough to stay in the cache.
constexpr std::size_t kBatchSamples = 24576;
/// A batch may grow to this, for the network to take a run of frames at once.
constexpr std::size_t kMaxBatchSamples = 12 * kBatchSamples;
/// The network that looks ahead runs over some 75 frames of each batch again.
constexpr std::size_t kLookAheadHops = 192;
/// The slowest stage takes nearly half of the time.
constexpr int kMaxThreads = 2;
/// Two threads keep many batches under way. Those of a network are large, so past this size one thread does
/// all.
constexpr std::size_t kMaxSharedBatchBytes = 3'000'000;

std::size_t hops_in_batch(const Stages& stages, const AudioSource& source) {
  if (source.is_live()) return 1;
  constexpr std::size_t kRun = NeuralEstimator::kFramesTogether;
  const auto hops_in = [&](std::size_t samples) {
    return std::max<std::size_t>(samples / stages.hop_samples(), 1);
  };
  const std::size_t hops = stages.looks_ahead() ? kLookAheadHops : hops_in(kBatchSamples);
  return stages.is_neural() ? std::min((hops + kRun - 1) / kRun * kRun, hops_in(kMaxBatchSamples)) : hops;
}

}  // namespace

void enhance(AudioSource& noisy, const AudioSink& sink, const Options& options, const Progress& progress) {
  Options used = options;
  used.look_ahead = options.look_ahead && !noisy.is_live();
  Stages stages(noisy.format(), used);
  const std::size_t hop = stages.hop_samples();
  const std::size_t max_hops = hops_in_batch(stages, noisy);
  const std::size_t delay = static_cast<std::size_t>(stages.delay_frames()) * noisy.format().channels;
  TrimmedSink aligned(sink, static_cast<std::int64_t>(delay));
  std::deque<Batch> batches;
  batches.push_back(stages.make_batch(max_hops));
  const bool shares = !noisy.is_live() && (!stages.is_neural() || batches[0].bytes() <= kMaxSharedBatchBytes);
  std::array<Turnstile, 3> turnstiles;
  OrderedWork work(shares ? std::min(options.threads, kMaxThreads) : 1);
  BlockReader reader(noisy, progress);
  std::size_t length = 0;
  for (std::size_t index = 0, start = 0; start < length + delay; ++index, start += max_hops * hop) {
    if (index > 0 && index <= work.max_pending()) batches.push_back(stages.make_batch(max_hops));
    Batch& batch = batches[index % batches.size()];
    const std::span<const float> samples = reader.fill(batch.samples, 0, max_hops * hop);
    check_samples(samples);
    length += samples.size();
    if (samples.size() < max_hops * hop) aligned.end_at(static_cast<std::int64_t>(length));
    std::ranges::fill(std::span(batch.samples).subspan(samples.size()), 0.F);
    batch.hops = std::min((length + delay - start + hop - 1) / hop, max_hops);
    work.add([&, index]() -> HandOn {
      turnstiles[0].pass(index, [&] { stages.analyze(batch); });
      turnstiles[1].pass(index, [&] { stages.estimate(batch); });
      turnstiles[2].pass(index, [&] { stages.synthesize(batch); });
      return [&] { aligned(std::span(batch.samples).first(batch.hops * hop)); };
    });
  }
  work.finish();
}

Audio enhance(const Audio& noisy, const Options& options) {
  MemorySource source(noisy);
  Audio result{.format = noisy.format};
  result.samples.reserve(noisy.samples.size());
  enhance(source, append_to(result.samples), options);
  return result;
}

}  // namespace earshot::enhance
