#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>

#include "core/check.hpp"
#include "core/parallel/parallel.hpp"
#include "speaker/embedding/transformer_encoder.hpp"
#include "train/backend/torch_backend.hpp"
#include "train/data/augmentation.hpp"
#include "train/loop.hpp"
#include "train/losses/losses.hpp"
#include "train/tasks/calibration.hpp"
#include "train/tasks/whisper_trunk.hpp"

namespace earshot::train {
namespace {

using speaker::kMelHop;
using speaker::TransformerEncoder;

/// Each speed moves the pitch and the formants, and so makes a class of its own.
constexpr std::array kSpeedsPercent{80, 90, 100, 110, 120};
/// Examples of one length that go through the network together. So few stay in the cache.
constexpr int kGroupExamples = 16;
constexpr double kMargin = 0.22;
constexpr double kTeacherWeight = 20;

/// Most speakers have one recording, which would give them away, so few examples are left as they are.
constexpr Chances kChances{.room = 0.5,
                           .microphone = 0.9,
                           .telephone = 0.22,
                           .band_limit = 0.2,
                           .gain_change = 0.15,
                           .codec = 0.08,
                           .noise = 0.45,
                           .babble = 0.25,
                           .music = 0.12,
                           .min_snr_db = 4,
                           .max_snr_db = 28};

struct Group {
  at::Tensor inputs;  ///< Log-mel frames, or the outputs of a frozen trunk.
  at::Tensor taught;  ///< The teacher's embeddings, if there is one.
};

/// Draws the speech of the classes, and takes it as far as the part of the network that is trained.
struct Examples {
  const Augmentation& augmentation;
  std::optional<TransformerEncoder> frozen;
  std::optional<TransformerEncoder> teacher;

  [[nodiscard]] std::size_t classes() const {
    return augmentation.corpus().speakers().size() * kSpeedsPercent.size();
  }

  Samples speech(std::size_t label, std::size_t length, Random& random) const {
    return augmentation.corpus().speakers()[label / kSpeedsPercent.size()].excerpt(
        random, length, kSpeedsPercent.at(label % kSpeedsPercent.size()));
  }

  /// Natural speeds come up most.
  std::int64_t draw_label(Random& random) const {
    const std::size_t speed = std::discrete_distribution({1, 2, 3, 2, 1})(random.engine());
    return static_cast<std::int64_t>(augmentation.corpus().draw(random) * kSpeedsPercent.size() + speed);
  }

  Group group(std::span<const std::int64_t> labels, double longest_s, at::Device device,
              Random& random) const {
    constexpr std::size_t kLengthStep = 8UL * kMelHop;
    const std::size_t length =
        kLengthStep * std::lround(random.log_between(0.4, 1) * longest_s * kRateHz / kLengthStep);
    std::vector<Matrix> inputs;
    std::vector<Matrix> taught;
    for (const std::int64_t label : labels) {
      const Samples heard = augmentation(speech(label, length, random), kChances, random);
      const Matrix log_mel = speaker::whisper_log_mel(heard);
      inputs.push_back(frozen ? frozen->trunk()(log_mel) : log_mel);
      if (teacher) taught.emplace_back(teacher->embed(heard));
    }
    return {to_batch(inputs, device), teacher ? to_batch(taught, device).squeeze(1) : at::Tensor()};
  }
};

/// A model's file has no classifier, and a random one would undo its training. So each class starts at its
/// embedding.
Matrix imprinted_centres(const TransformerEncoder& encoder, const Examples& examples) {
  constexpr float kLength = 0.3F;  // as that of a random centre
  Matrix centres(examples.classes(), encoder.dimensions());
  in_parallel(centres.rows(), [&](std::size_t label) {
    Random random(0, label);
    centres.row(static_cast<Eigen::Index>(label)) =
        kLength * encoder.embed(examples.speech(label, 2UL * kRateHz, random));
  });
  return centres;
}

}  // namespace

Outcome train_speaker_model(const DataOptions& data, const RunOptions& run,
                            const SpeakerModelOptions& options) {
  const at::Device device = prepare(run);
  in_range("the trunk's relative rate", options.trunk_rate, 0, 10);
  in_range("the crop in seconds", run.crop_s, 0.5, double{speaker::kMaxTrunkFrames} * kMelHop / kRateHz);
  nn::WeightFile start = starting_point(run);
  const bool is_new = start.metadata.empty();
  speaker::TrunkShape trunk_shape = is_new ? options.trunk : speaker::TrunkShape::read(start);
  const speaker::EncoderShape head_shape = is_new ? options.head : speaker::EncoderShape::read(start);
  if (is_new && !options.whisper.empty())
    trunk_shape = import_whisper(options.whisper, trunk_shape.layers, start);
  Task task;
  task.header.set_format(speaker::kSpeakerModelFormat, speaker::kModelVersion);
  trunk_shape.write(task.header);
  head_shape.write(task.header);

  const Corpus corpus = read_corpus(data, run);
  const Augmentation augmentation(corpus);
  Examples examples{augmentation};
  if (!options.teacher.empty()) {
    examples.teacher.emplace(nn::WeightFile::read(options.teacher));
    in_range("the length of the teacher's embedding", examples.teacher->dimensions(), head_shape.embedding,
             head_shape.embedding);
  }
  if (!is_new && !start.tensors.contains("training.centres"))
    start.tensors["training.centres"] = imprinted_centres(TransformerEncoder(start), examples);
  Parameters parameters(std::move(start), device, run.seed);
  const speaker::Trunk<TorchBackend> trunk(parameters, trunk_shape);
  const speaker::SpeakerEncoder<TorchBackend> head(parameters, head_shape, trunk_shape.outputs());
  const at::Tensor centres = parameters.declare("training.centres", static_cast<int>(examples.classes()),
                                                head_shape.embedding, {.deviation = 0.02F});
  if (options.trunk_rate == 0) {  // then the library's back end runs it, which is faster
    nn::WeightFile file = parameters.to_file();
    file.metadata = task.header.metadata;
    examples.frozen.emplace(std::move(file));
  }

  task.relative_rate = [&](const std::string& name) {
    return name.starts_with("trunk.") ? options.trunk_rate : 1;
  };
  task.prepare = [&](Random& random) -> Loss {
    std::vector<std::int64_t> labels(run.batch);
    for (std::int64_t& label : labels) label = examples.draw_label(random);
    std::vector<Group> groups;
    for (int first = 0; first < run.batch; first += kGroupExamples) {
      groups.push_back(
          examples.group(std::span(labels).subspan(first, std::min(kGroupExamples, run.batch - first)),
                         run.crop_s, device, random));
    }
    return [&, labels, groups](double progress) {
      std::vector<at::Tensor> parts;
      std::vector<at::Tensor> taught;
      for (const Group& group : groups) {
        parts.push_back(head(examples.frozen ? group.inputs : trunk(group.inputs)).squeeze(1));
        taught.push_back(group.taught);
      }
      const at::Tensor embeddings = at::cat(parts);
      const at::Tensor loss =
          classification_loss(embeddings, centres, at::tensor(labels, at::kLong).to(device),
                              is_new ? std::min(progress, kMargin) : kMargin);
      return examples.teacher ? loss.add(cosine_loss(embeddings, at::cat(taught)), kTeacherWeight) : loss;
    };
  };
  task.validate = [&](nn::WeightFile& model) {
    const TransformerEncoder encoder(model);
    calibrate(encoder, augmentation, run.validation_cases).write(model);
    return describe_errors(encoder, augmentation, run.validation_cases);
  };
  return run_task(task, parameters, run);
}

}  // namespace earshot::train
