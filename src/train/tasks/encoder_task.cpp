#include <ATen/core/grad_mode.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

#include "core/text/text.hpp"
#include "speaker/embedding/speaker_encoder.hpp"
#include "train/backend/torch_backend.hpp"
#include "train/data/data.hpp"
#include "train/data/mix_mask.hpp"
#include "train/loop.hpp"
#include "train/losses/losses.hpp"

namespace earshot::train {
namespace {

using extract::kRateHz;
using Encoder = speaker::SpeakerEncoder<TorchBackend>;

/// Each speed makes a class of its own.
constexpr std::array kSpeedsPercent{90, 100, 110};
constexpr double kMaxOverlapShare = 0.15;
/// A group has only five speakers, too few for classification, so this many more add one sample each.
constexpr int kExtraSpeakers = 51;

Matrix features_of(const Samples& samples) {
  return extract::spectral_features(extract::band_powers(samples));
}

struct Batch {
  std::vector<Matrix> features;
  std::vector<std::int64_t> labels;
};

Batch draw_batch(const Corpus& corpus, const Acoustics& acoustics, std::size_t length, double overlap_share,
                 Random& random) {
  Batch batch;
  std::vector<std::size_t> group;
  for (int member = 0; member < kSpeakersInGroup + kExtraSpeakers; ++member) {
    std::size_t speaker = corpus.draw(random);
    const std::size_t speed = random.below(kSpeedsPercent.size());
    const auto say = [&](std::size_t who, int speed_percent) {
      const Recording& recording = corpus.speakers()[who];
      return recording.excerpt(random.below(recording.size()), length, speed_percent);
    };
    const auto utterance = [&] {
      Samples speech = say(speaker, kSpeedsPercent.at(speed));
      acoustics.degrade(speech, 1, random);
      return speech;
    };
    const bool in_group = member < kSpeakersInGroup;
    while (in_group && std::ranges::count(group, speaker) > 0) speaker = corpus.draw(random);
    batch.features.push_back(features_of(utterance()));
    if (in_group) {
      group.push_back(speaker);
      std::vector<Matrix> overlapped;
      for (int positive = 0; positive < kPositives; ++positive) {
        const Samples interferer = say(corpus.draw_other(speaker, random), 100);
        const MixMask samples = mix_mask(utterance(), interferer, overlap_share, random);
        batch.features.push_back(features_of(samples.masked));
        overlapped.push_back(features_of(samples.overlapped));
      }
      std::ranges::move(overlapped, std::back_inserter(batch.features));
    }
    batch.labels.resize(batch.features.size(),
                        static_cast<std::int64_t>(speaker * kSpeedsPercent.size() + speed));
  }
  return batch;
}

/// Of all trials between 3 s from the first half of a validation speaker's speech and 3 s from a second half.
double equal_error_percent(const Encoder& encoder, const Corpus& corpus, int cases, at::Device device) {
  const at::NoGradGuard no_gradients;
  constexpr std::size_t kLength = 3UL * kRateHz;
  const std::span<const Recording> speakers = corpus.validation_speakers();
  Random random(0);
  std::array<Matrix, 2> halves;
  for (std::size_t half = 0; half < 2; ++half) {
    std::vector<Matrix> features;
    for (int i = 0; i < cases; ++i) {
      const Recording& speaker = speakers[i % speakers.size()];
      const std::size_t start = half * speaker.size() / 2 + random.below(speaker.size() / 2 - kLength + 1);
      features.push_back(features_of(speaker.excerpt(start, kLength)));
    }
    halves.at(half) = to_matrix(encoder(to_batch(features, device)));
  }
  const Matrix scores = halves[0] * halves[1].transpose();
  std::vector<float> same;
  std::vector<float> different;
  for (int i = 0; i < cases; ++i) {
    for (int j = 0; j < cases; ++j)
      (i % speakers.size() == j % speakers.size() ? same : different).push_back(scores(i, j));
  }
  std::ranges::sort(same);
  std::ranges::sort(different, std::greater());
  std::size_t missed = 0;
  while (missed < same.size() && same[missed] < different[missed * different.size() / same.size()]) ++missed;
  return 100 * static_cast<double>(missed) / static_cast<double>(same.size());
}

}  // namespace

Outcome train_encoder(const DataOptions& data, const RunOptions& run, const EncoderOptions& options) {
  const at::Device device = prepare(run);
  nn::WeightFile start = starting_point(run);
  const speaker::EncoderShape used =
      start.metadata.empty() ? options.shape : speaker::EncoderShape::read(start);
  Task task;
  task.header.set_format(speaker::kEncoderFormat, speaker::kModelVersion);
  used.write(task.header);

  const Corpus corpus(data);
  run.log(corpus.summary());
  const Acoustics acoustics(corpus);
  Parameters parameters(std::move(start), device, run.seed);
  const Encoder encoder(parameters, used);
  const auto classes = static_cast<int>(corpus.speakers().size() * kSpeedsPercent.size());
  const at::Tensor centres =
      parameters.declare("training.centres", classes, used.embedding, {.deviation = 0.02F});

  if (!options.attentive) {
    parameters.tensors().at("encoder.score.weight").detach().zero_();
    task.relative_rate = [](const std::string& name) {
      return name.starts_with("encoder.score.") ? 0.0 : 1.0;
    };
  }
  task.loss = [&](Random& random, double progress) {
    const Batch batch = draw_batch(corpus, acoustics, static_cast<std::size_t>(run.crop_s * kRateHz),
                                   options.overlapped ? kMaxOverlapShare : 0, random);
    const at::Tensor embeddings = encoder(to_batch(batch.features, device)).squeeze(1);
    const at::Tensor labels = at::tensor(batch.labels, at::kLong).to(device);
    return classification_loss(embeddings, centres, labels, std::min(progress, 0.2))
        .add(contrastive_loss(embeddings.narrow(0, 0, std::int64_t{kSpeakersInGroup} * kSamplesOfSpeaker)),
             options.contrastive ? 1 : 0);
  };
  task.validate = [&] {
    return "equal error rate " +
           fixed(equal_error_percent(encoder, corpus, run.validation_cases, device), 2) + "%";
  };
  return run_task(task, parameters, run);
}

}  // namespace earshot::train
