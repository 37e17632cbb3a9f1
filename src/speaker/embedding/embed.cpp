#include <numeric>
#include <utility>

#include "core/check.hpp"
#include "core/io/mono_source.hpp"
#include "core/parallel/parallel.hpp"
#include "core/parallel/stages.hpp"
#include "speaker/detection/segmentation.hpp"
#include "speaker/model.hpp"

namespace earshot::speaker {
namespace {

double seconds_of(const std::vector<Frames>& runs, const Segmentation& segmentation) {
  double seconds = 0;
  for (const Frames& run : runs) {
    const Interval interval = interval_of(run, segmentation);
    seconds += interval.end_s - interval.start_s;
  }
  return seconds;
}

/// Whether each frame is in a run, or within 0.1 s of one, where a soft first or last sound may lie. With no
/// runs, all are.
std::vector<bool> frames_near(const std::vector<Frames>& runs, Eigen::Index frames) {
  constexpr Eigen::Index kReach = 5;
  std::vector<bool> near(frames, runs.empty());
  for (const Frames& run : runs) {
    const Frames widened = run.widened(kReach, frames);
    std::fill(near.begin() + widened.first, near.begin() + widened.end, true);
  }
  return near;
}

/// Joins the frames that are `kept`, cuts them into equal windows, and sums the embeddings of those.
Eigen::RowVectorXf sum_of_windows(AudioSource& recording, const std::vector<bool>& kept,
                                  const EmbeddingOptions& options, const Progress& progress) {
  const Encoder& encoder = options.model.impl().encoder();
  const std::size_t samples = std::max<std::size_t>(std::ranges::count(kept, true), 1) * kFrameSamples;
  const std::size_t windows = (samples + kMaxWindowSamples - 1) / kMaxWindowSamples;
  const std::size_t length = (samples + windows - 1) / windows;
  Eigen::RowVectorXf sum = Eigen::RowVectorXf::Zero(encoder.dimensions());
  OrderedWork work(std::min(options.threads, kMaxThreads));
  std::vector<float> window;
  std::size_t added = 0;
  const auto add_window = [&] {
    window.resize(std::max(window.size(), kMinWindowSamples));
    work.add([&, full = std::exchange(window, {})]() -> HandOn {
      return [&sum, embedding = encoder.embed(full)] { sum += embedding; };
    });
    ++added;
  };
  std::size_t position = 0;
  const auto gather = [&](std::span<const float> block) {
    for (const float sample : block) {
      const std::size_t frame = position++ / kFrameSamples;
      if (frame < kept.size() && kept[frame]) window.push_back(sample);
      if (window.size() == length) add_window();
    }
  };
  MonoSource mono(recording, kRateHz);
  mono.rewind();
  drain(mono, gather, progress);
  if (added < windows) add_window();
  work.finish();
  return sum;
}

}  // namespace

Embedding embed(AudioSource& recording, const EmbeddingOptions& options, const Progress& progress) {
  const Segmentation segmentation =
      segment(recording, {options.fast, options.threads}, stage(progress, 0, 0.5));
  std::vector<Frames> runs = runs_of(segmentation, 1, 1);
  // Overlap is left out, unless it is most of the speech.
  if (std::vector<Frames> all = runs_of(segmentation, 1);
      seconds_of(all, segmentation) > 2 * seconds_of(runs, segmentation))
    runs = std::move(all);
  const std::vector<bool> kept = frames_near(runs, std::llround(std::ceil(segmentation.seconds / kFrameS)));
  const Eigen::RowVectorXf mean =
      sum_of_windows(recording, kept, options, stage(progress, 0.5, 1)).normalized();
  return {{mean.begin(), mean.end()}, seconds_of(runs, segmentation)};
}

Embedding embed(const Audio& recording, const EmbeddingOptions& options) {
  MemorySource source(recording);
  return embed(source, options);
}

double same_speaker_probability(const Embedding& first, const Embedding& second, const Model& model) {
  for (const Embedding* embedding : {&first, &second}) {
    if (std::ssize(embedding->values) != model.impl().encoder().dimensions())
      fail("an embedding has ", embedding->values.size(), " values, and the model's have ",
           model.impl().encoder().dimensions());
  }
  if (first.speech_s <= 0 || second.speech_s <= 0) return 0;
  const float cosine =
      std::inner_product(first.values.begin(), first.values.end(), second.values.begin(), 0.F);
  const double log_odds = model.impl().calibration.verification_log_odds(
      cosine, static_cast<float>(first.speech_s), static_cast<float>(second.speech_s));
  return 1 / (1 + std::exp(-log_odds));
}

}  // namespace earshot::speaker
