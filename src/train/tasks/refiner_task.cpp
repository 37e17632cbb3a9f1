#include "core/check.hpp"
#include "extract/separation/masks.hpp"
#include "train/backend/torch_backend.hpp"
#include "train/loop.hpp"
#include "train/losses/waveform_batch.hpp"

namespace earshot::train {
namespace {

using namespace extract;  // NOLINT(google-build-using-namespace): this file trains that module

/// The extractor is not trained here, so it runs as it does in the library.
Matrix patches_of(const Model::Impl& model, const Mixture& example) {
  const Analysis mixture = Analysis::of(example.mixture);
  const auto logits_for = [&](const Samples& enrolment) {
    return voice_logits(model, mixture.features, Cues::of(band_powers(enrolment), model));
  };
  const Matrix logits = logits_for(example.enrolment);
  const Matrix interferer = example.interferer_enrolment.empty()
                                ? rest_logits(model, mixture.features, logits)
                                : logits_for(example.interferer_enrolment);
  return Patches(mixture, logits, interferer).rows(0, mixture.spectra.rows());
}

}  // namespace

Outcome train_refiner(const DataOptions& data, const RunOptions& run,
                      const std::optional<RefinerShape>& shape) {
  const at::Device device = prepare(run);

  nn::WeightFile start = starting_point(run);
  if (start.metadata.empty()) fail("the refiner needs a trained extractor to start from");
  start.expect_format(kExtractorFormat, kModelVersion);
  const Model::Impl model(start);
  if (model.shape.front_end != FrontEnd::kStft) fail("only the STFT front end takes a refiner");
  const RefinerShape present = RefinerShape::is_in(start) ? RefinerShape::read(start) : RefinerShape();
  const RefinerShape used = shape.value_or(present);
  if (used != present)
    std::erase_if(start.tensors, [](const auto& entry) { return entry.first.starts_with("refiner."); });
  Task task{.header = start};
  std::erase_if(task.header.tensors, [](const auto& entry) { return entry.first.starts_with("training."); });
  std::erase_if(task.header.metadata, [](const auto& entry) { return entry.first.starts_with("training."); });
  used.write(task.header);

  const Corpus corpus = read_corpus(data, run);
  const Augmentation augmentation(corpus);
  const MixtureSampler mixtures(augmentation);
  Parameters parameters(std::move(start), device, run.seed);
  const RefinerNetwork<TorchBackend> refiner(parameters, used);
  const auto prepared = [&](const std::vector<Mixture>& examples) -> std::function<Estimates()> {
    return [&refiner, waveforms = WaveformBatch(examples, device),
            patches = batch_of(examples, device,
                               [&](const Mixture& example) { return patches_of(model, example); })] {
      const auto masks = refiner(patches);
      return waveforms.masked(masks.real, masks.imaginary);
    };
  };
  task.prepare = [&](Random& random) -> Loss {
    return [&run, estimate = prepared(mixtures(run, random))](double /*progress*/) {
      return estimate().loss(run.absent_weight);
    };
  };
  const Validation validation(prepared, augmentation, run.validation_cases);
  task.validate = [&](nn::WeightFile& /*model*/) { return validation.report(); };
  return run_task(task, parameters, run);
}

}  // namespace earshot::train
