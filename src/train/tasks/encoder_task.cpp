#include <ATen/core/grad_mode.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

#include "core/text/text.hpp"
#include "speaker/embedding/speaker_encoder.hpp"
#include "train/backend/torch_backend.hpp"
#include "train/data/augmentation.hpp"
#include "train/data/mix_mask.hpp"
#include "train/loop.hpp"
#include "train/losses/losses.hpp"
#include "train/tasks/verification.hpp"

namespace earshot::train {
namespace {

using Encoder = speaker::SpeakerEncoder<TorchBackend>;

/// Each speed makes a class of its own.
constexpr std::array kSpeedsPercent{90, 100, 110};
constexpr double kMaxOverlapShare = 0.15;
/// A group has only five speakers, too few for classification, so this many more add one sample each.
constexpr int kExtraSpeakers = 51;

constexpr Chances kChances{.room = 0.5,
                           .microphone = 0.7,
                           .telephone = 0.15,
                           .band_limit = 0.1,
                           .gain_change = 0.1,
                           .codec = 0.06,
                           .noise = 0.35,
                           .babble = 0.25,
                           .music = 0.1};

Matrix features_of(const Samples& samples) {
  return speaker::spectral_features(speaker::band_powers(samples));
}

struct Batch {
  std::vector<Matrix> features;
  std::vector<std::int64_t> labels;
};

Batch draw_batch(const Augmentation& augmentation, std::size_t length, double overlap_share, Random& random) {
  const Corpus& corpus = augmentation.corpus();
  Batch batch;
  std::vector<std::size_t> group;
  for (int member = 0; member < kSpeakersInGroup + kExtraSpeakers; ++member) {
    std::size_t speaker = corpus.draw(random);
    const std::size_t speed = random.below(kSpeedsPercent.size());
    const auto say = [&](std::size_t who, int speed_percent) {
      return corpus.speakers()[who].excerpt(random, length, speed_percent);
    };
    const auto utterance = [&] {
      return augmentation(say(speaker, kSpeedsPercent.at(speed)), kChances, random);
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
  const auto embeddings = [&](int half) {
    return to_matrix(
        encoder(batch_of(trial_pieces(corpus, half, cases, 3UL * kRateHz), device, features_of)));
  };
  return Trials(embeddings(0), embeddings(1), corpus.validation_speakers().size()).equal_error_percent();
}

}  // namespace

Outcome train_encoder(const DataOptions& data, const RunOptions& run, const EncoderOptions& options) {
  const at::Device device = prepare(run);
  nn::WeightFile start = starting_point(run);
  const speaker::EncoderShape used =
      start.metadata.empty() ? options.shape : speaker::EncoderShape::read(start);
  Task task;
  task.header.set_format(speaker::kEncoderFormat, extract::kModelVersion);
  used.write(task.header);

  const Corpus corpus = read_corpus(data, run);
  const Augmentation augmentation(corpus);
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
  task.prepare = [&](Random& random) -> Loss {
    const Batch batch = draw_batch(augmentation, static_cast<std::size_t>(run.crop_s * kRateHz),
                                   options.overlapped ? kMaxOverlapShare : 0, random);
    return [&, features = to_batch(batch.features, device),
            labels = at::tensor(batch.labels, at::kLong).to(device)](double progress) {
      const at::Tensor embeddings = encoder(features).squeeze(1);
      return classification_loss(embeddings, centres, labels, std::min(progress, 0.2))
          .add(contrastive_loss(embeddings.narrow(0, 0, std::int64_t{kSpeakersInGroup} * kSamplesOfSpeaker)),
               options.contrastive ? 1 : 0);
    };
  };
  task.validate = [&](nn::WeightFile& /*model*/) {
    return "equal error rate " +
           fixed(equal_error_percent(encoder, corpus, run.validation_cases, device), 2) + "%";
  };
  return run_task(task, parameters, run);
}

}  // namespace earshot::train
