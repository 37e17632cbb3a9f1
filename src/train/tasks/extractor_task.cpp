#include "core/check.hpp"
#include "earshot/eval/mixing.hpp"
#include "extract/networks/cue.hpp"
#include "extract/networks/networks.hpp"
#include "speaker/embedding/speaker_encoder.hpp"
#include "train/backend/torch_backend.hpp"
#include "train/loop.hpp"
#include "train/losses/estimates.hpp"

namespace earshot::train {
namespace {

using namespace extract;  // NOLINT(google-build-using-namespace): this file trains that module

/// The rest of the work on a batch whose features are made, given the enrolments' embeddings.
using Estimate = std::function<Estimates(const at::Tensor& embeddings)>;

Estimate prepared(const SpectralNetwork<TorchBackend>& network, const std::vector<Mixture>& examples,
                  const std::vector<Matrix>& enrolments, at::Device device) {
  std::vector<Bands> bands;
  std::vector<Matrix> features;
  std::vector<Matrix> cues;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    features.push_back(spectral_features(bands.emplace_back(examples[i]).power));
    cues.push_back(Reference(enrolments[i]).cue(features.back()));
  }
  return [&network, bands = BandBatch(bands, device), mixtures = to_batch(features, device),
          cued = to_batch(cues, device)](const at::Tensor& embeddings) {
    const auto masks = network(mixtures, cued, embeddings);
    Estimates batch = bands.masked(masks.logits.sigmoid());
    batch.either_voice = masks.draft.view_as(batch.mixture).mul(batch.mixture);
    return batch;
  };
}

Estimate prepared(const WaveformNetwork<TorchBackend>& network, const std::vector<Mixture>& examples,
                  const std::vector<Matrix>& /*enrolments*/, at::Device device) {
  const auto frames_of = [&](Samples Mixture::* part) {
    return batch_of(examples, device, [&](const Mixture& example) {
      return Matrix(waveform_frames(example.*part) / (eval::rms(example.mixture) + 1e-9F));
    });
  };
  return [&network, frames = frames_of(&Mixture::mixture),
          targets = frames_of(&Mixture::target)](const at::Tensor& embeddings) {
    return Estimates{.outputs = network(frames, embeddings),
                     .weights = {0.8, 0.1, 0.1},
                     .mixture = frames.narrow(2, 0, kFilterStride),
                     .target = targets.narrow(2, 0, kFilterStride),
                     .unreachable = frames.new_zeros({frames.size(0)})};
  };
}

class JointModel {
 public:
  JointModel(Parameters& parameters, const speaker::EncoderShape& encoder, const ExtractorShape& shape)
      : encoder_(parameters, encoder),
        network_(make_network<TorchBackend>(parameters, shape, encoder.embedding)),
        device_(parameters.device()) {}

  /// Makes the features now, and runs the networks when its result is called.
  std::function<Estimates()> operator()(const std::vector<Mixture>& examples) const {
    std::vector<Matrix> enrolments;
    enrolments.reserve(examples.size());
    for (const Mixture& example : examples)
      enrolments.push_back(spectral_features(band_powers(example.enrolment)));
    const auto prepare_for = [&](const auto& network) {
      return prepared(network, examples, enrolments, device_);
    };
    return [this, enrolled = to_batch(enrolments, device_), estimate = std::visit(prepare_for, network_)] {
      return estimate(encoder_(enrolled));
    };
  }

 private:
  speaker::SpeakerEncoder<TorchBackend> encoder_;
  Network<TorchBackend> network_;
  at::Device device_;
};

}  // namespace

Outcome train_extractor(const DataOptions& data, const RunOptions& run, const ExtractorOptions& options) {
  const at::Device device = prepare(run);
  in_range("the encoder's relative rate", options.encoder_rate, 0, 10);

  nn::WeightFile start = starting_point(run);
  if (start.metadata.empty())
    fail("the extractor needs a trained speaker encoder or extractor to start from");
  const speaker::EncoderShape encoder = speaker::EncoderShape::read(start);
  const ExtractorShape shape =
      start.text("format") == kExtractorFormat ? ExtractorShape::read(start) : options.shape;
  Task task;
  task.header.set_format(kExtractorFormat, kModelVersion);
  encoder.write(task.header);
  shape.write(task.header);
  if (RefinerShape::is_in(start)) {
    RefinerShape::read(start).write(task.header);
    std::ranges::copy_if(start.tensors, std::inserter(task.header.tensors, task.header.tensors.end()),
                         [](const auto& entry) { return entry.first.starts_with("refiner."); });
  }

  const Corpus corpus = read_corpus(data, run);
  const Augmentation augmentation(corpus);
  const MixtureSampler mixtures(augmentation);
  Parameters parameters(std::move(start), device, run.seed);
  const JointModel model(parameters, encoder, shape);

  task.relative_rate = [&](const std::string& name) {
    return name.starts_with("encoder.") ? options.encoder_rate : 1;
  };
  task.prepare = [&](Random& random) -> Loss {
    return [&run, estimate = model(mixtures(run, random))](double /*progress*/) {
      return estimate().loss(run.absent_weight);
    };
  };
  const Validation validation(std::cref(model), augmentation, run.validation_cases);
  task.validate = [&](nn::WeightFile& /*model*/) { return validation.report(); };
  return run_task(task, parameters, run);
}

}  // namespace earshot::train
