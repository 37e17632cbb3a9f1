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

/// Whether each frame is speech, or within 0.1 s of it, where a soft first or last sound may lie.
std::vector<bool> near_speech(const Segmentation& segmentation) {
  constexpr Eigen::Index kReach = 5;
  std::vector<bool> near(segmentation.talkers.size());
  for (const Frames& run : runs_of(segmentation, 1)) {
    const Frames widened = run.widened(kReach, std::ssize(near));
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
  double speech_s = 0;
  for (const Frames& run : runs_of(segmentation, 1)) {
    const Interval interval = interval_of(run, segmentation);
    speech_s += interval.end_s - interval.start_s;
  }
  const std::vector<bool> kept =
      speech_s > 0 ? near_speech(segmentation)
                   : std::vector(static_cast<std::size_t>(std::ceil(segmentation.seconds / kFrameS)), true);
  const Eigen::RowVectorXf mean =
      sum_of_windows(recording, kept, options, stage(progress, 0.5, 1)).normalized();
  return {{mean.begin(), mean.end()}, speech_s};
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
