#include <ATen/core/grad_mode.h>
#include <ATen/ops/tensor.h>

#include "core/text/text.hpp"
#include "speaker/detection/activity_network.hpp"
#include "train/backend/torch_backend.hpp"
#include "train/data/conversations.hpp"
#include "train/loop.hpp"

namespace earshot::train {
namespace {

using Network = speaker::ActivityNetwork<TorchBackend>;

struct Batch {
  at::Tensor features;
  at::Tensor speaker_counts;  ///< A column of the true classes, with a row for each step of each example.

  [[nodiscard]] at::Tensor log_probabilities(const Network& network) const {
    return network(features).flatten(0, 1).log_softmax(1);
  }
};

Batch draw_batch(int examples, at::Device device, const std::function<Conversation()>& draw) {
  std::vector<Matrix> features;
  std::vector<std::int64_t> speaker_counts;
  for (int example = 0; example < examples; ++example) {
    const Conversation conversation = draw();
    features.push_back(speaker::spectral_features(conversation.powers));
    speaker_counts.insert(speaker_counts.end(), conversation.speaker_counts.begin(),
                          conversation.speaker_counts.end());
  }
  return {to_batch(features, device), at::tensor(speaker_counts, at::kLong).to(device).unsqueeze(1)};
}

std::string describe(const Network& network, const Batch& batch) {
  const at::Tensor right = batch.log_probabilities(network).argmax(1, true).eq(batch.speaker_counts);
  const auto percent_of = [&](int count) {
    return fixed(
        100 * right.masked_select(batch.speaker_counts.eq(count)).to(at::kFloat).mean().item<double>(), 1);
  };
  return "right in " + percent_of(0) + "% of silence, " + percent_of(1) + "% of one talker, " +
         percent_of(2) + "% of overlap";
}

}  // namespace

Outcome train_activity(const DataOptions& data, const RunOptions& run,
                       const std::filesystem::path& turns_folder, const speaker::ActivityShape& shape) {
  const at::Device device = prepare(run);
  nn::WeightFile start = starting_point(run);
  const speaker::ActivityShape used = start.metadata.empty() ? shape : speaker::ActivityShape::read(start);
  Task task;
  task.header.set_format(speaker::kActivityFormat, speaker::kModelVersion);
  used.write(task.header);

  const Corpus corpus = read_corpus(data, run);
  const Augmentation augmentation(corpus);
  const Conversations conversations(augmentation, turns_folder);
  Parameters parameters(std::move(start), device, run.seed);
  const Network network(parameters, used);

  task.prepare = [&](Random& random) -> Loss {
    const Batch batch =
        draw_batch(run.batch, device, [&] { return conversations.training_example(run.crop_s, random); });
    return [&network, batch](double /*progress*/) {
      return batch.log_probabilities(network).gather(1, batch.speaker_counts).mean().neg();
    };
  };
  task.validate = [&](nn::WeightFile& /*model*/) {
    const at::NoGradGuard no_gradients;
    Random random(0);
    return describe(network, draw_batch(run.validation_cases, device, [&] {
                      return conversations.validation_example(run.crop_s, random);
                    }));
  };
  return run_task(task, parameters, run);
}

}  // namespace earshot::train
