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

struct Prediction {
  at::Tensor log_probabilities;  ///< A row for each step of each example.
  at::Tensor talkers;            ///< A column of the true classes.
};

Prediction predict(const Network& network, int examples, at::Device device,
                   const std::function<Conversation()>& draw) {
  std::vector<Matrix> features;
  std::vector<std::int64_t> talkers;
  for (int example = 0; example < examples; ++example) {
    const Conversation conversation = draw();
    features.push_back(extract::spectral_features(conversation.powers));
    talkers.insert(talkers.end(), conversation.talkers.begin(), conversation.talkers.end());
  }
  return {network(to_batch(features, device)).flatten(0, 1).log_softmax(1),
          at::tensor(talkers, at::kLong).to(device).unsqueeze(1)};
}

std::string describe(const Prediction& prediction) {
  const at::Tensor right = prediction.log_probabilities.argmax(1, true).eq(prediction.talkers);
  const auto percent_of = [&](int talkers) {
    return fixed(
        100 * right.masked_select(prediction.talkers.eq(talkers)).to(at::kFloat).mean().item<double>(), 1);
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

  const Corpus corpus(data);
  run.log(corpus.summary());
  const Acoustics acoustics(corpus);
  const Conversations conversations(corpus, acoustics, turns_folder);
  Parameters parameters(std::move(start), device, run.seed);
  const Network network(parameters, used);

  task.loss = [&](Random& random, double /*progress*/) {
    const Prediction prediction = predict(network, run.batch, device,
                                          [&] { return conversations.training_example(run.crop_s, random); });
    return prediction.log_probabilities.gather(1, prediction.talkers).mean().neg();
  };
  task.validate = [&] {
    const at::NoGradGuard no_gradients;
    Random random(0);
    return describe(predict(network, run.validation_cases, device,
                            [&] { return conversations.validation_example(run.crop_s, random); }));
  };
  return run_task(task, parameters, run);
}

}  // namespace earshot::train
