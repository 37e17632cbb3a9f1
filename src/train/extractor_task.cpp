#include <ATen/core/grad_mode.h>

#include "core/check.hpp"
#include "core/text.hpp"
#include "earshot/eval/mixing.hpp"
#include "extract/networks.hpp"
#include "extract/speaker_encoder.hpp"
#include "train/loop.hpp"
#include "train/losses.hpp"
#include "train/mixtures.hpp"
#include "train/torch_backend.hpp"

namespace earshot::train {
namespace {

using namespace extract;  // NOLINT(google-build-using-namespace): this file trains that module

at::Tensor energy_of(const at::Tensor& signals) { return signals.square().sum({1, 2}); }

/// A batch in the domain where a front end's error is measured.
struct Estimates {
  std::vector<at::Tensor> outputs;  ///< The result, then any that only help training.
  std::vector<double> weights;
  at::Tensor either_voice;  ///< If it is defined: an output that may be the target, or all the rest.
  at::Tensor mixture;
  at::Tensor target;
  at::Tensor unreachable;  ///< Each target's energy that is not in `target`, since no output can match it.

  [[nodiscard]] at::Tensor target_energy() const { return energy_of(target).add(unreachable); }
  [[nodiscard]] at::Tensor si_sdr_db(const at::Tensor& output) const {
    const at::Tensor explained = output.mul(target).sum({1, 2}).square().div(target_energy());
    return explained.div(energy_of(output).sub(explained).add(1e-12)).add(1e-12).log10().mul(10);
  }
};

/// A real gain on a band reaches only the part of the target that lies along the mixture. So two numbers a
/// band, the mixture's magnitude and that part, give the error of the complex spectrum exactly.
struct Bands {
  Matrix power;
  Matrix magnitude;
  Matrix target_along;
  Matrix unreachable = Matrix::Zero(1, 1);
};

Bands bands_of(const Mixture& example) {
  Samples both(2 * example.mixture.size());
  Eigen::Map<Matrix> columns(both.data(), std::ssize(example.mixture), 2);
  columns << as_array(example.mixture).matrix(), as_array(example.target).matrix();
  const Eigen::Index frames = frame_count(example.mixture.size());
  Bands bands{.power = Matrix::Zero(frames, kBands)};
  Matrix cross = bands.power;
  Eigen::ArrayXf bins;
  std::size_t at = 0;
  double target_energy = 0;
  const auto on_frame = [&](Spectrum spectrum) {
    const auto mixture = as_array(spectrum).head(kFraming.bins());
    const auto target = as_array(spectrum).tail(kFraming.bins());
    sum_into_bands(bins = mixture.abs2(), as_span(bands.power).subspan(at, kBands));
    sum_into_bands(bins = (mixture * target.conjugate()).real(), as_span(cross).subspan(at, kBands));
    target_energy += target.abs2().sum();
    at += kBands;
  };
  StftAnalyzer analyzer(kFraming, 2);
  analyzer.push(both, on_frame);
  analyzer.finish(on_frame);
  bands.magnitude = bands.power.cwiseSqrt();
  bands.target_along = cross.array() / (bands.magnitude.array() + 1e-12F);
  bands.unreachable(0, 0) =
      std::max(static_cast<float>(target_energy) - bands.target_along.squaredNorm(), 0.F);
  return bands;
}

Estimates estimate(const SpectralNetwork<TorchBackend>& network, const std::vector<Mixture>& examples,
                   const std::vector<Matrix>& enrolments, const at::Tensor& embeddings) {
  const at::Device device = embeddings.device();
  std::vector<Bands> bands;
  std::vector<Matrix> features;
  std::vector<Matrix> cues;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    features.push_back(spectral_features(bands.emplace_back(bands_of(examples[i])).power));
    cues.push_back(enrolment_cue(features.back(), enrolments[i]));
  }
  const at::Tensor magnitude = batch_of(bands, device, &Bands::magnitude);
  const auto masks = network(to_batch(features, device), to_batch(cues, device), embeddings);
  return {.outputs = {masks.target.view_as(magnitude).mul(magnitude)},
          .weights = {1},
          .either_voice = masks.draft.view_as(magnitude).mul(magnitude),
          .mixture = magnitude,
          .target = batch_of(bands, device, &Bands::target_along),
          .unreachable = batch_of(bands, device, &Bands::unreachable).flatten()};
}

Estimates estimate(const WaveformNetwork<TorchBackend>& network, const std::vector<Mixture>& examples,
                   const std::vector<Matrix>& /*enrolments*/, const at::Tensor& embeddings) {
  const auto frames_of = [&](Samples Mixture::* part) {
    return batch_of(examples, embeddings.device(), [&](const Mixture& example) {
      return Matrix(waveform_frames(example.*part) / (eval::rms(example.mixture) + 1e-9F));
    });
  };
  const at::Tensor frames = frames_of(&Mixture::mixture);
  return {.outputs = network(frames, embeddings),
          .weights = {0.8, 0.1, 0.1},
          .mixture = frames.narrow(2, 0, kFilterStride),
          .target = frames_of(&Mixture::target).narrow(2, 0, kFilterStride),
          .unreachable = frames.new_zeros({frames.size(0)})};
}

class JointModel {
 public:
  JointModel(Parameters& parameters, const EncoderShape& encoder, const ExtractorShape& shape)
      : encoder_(parameters, encoder),
        network_(make_network<TorchBackend>(parameters, shape, encoder.embedding)),
        device_(parameters.device()) {}

  Estimates operator()(const std::vector<Mixture>& examples) const {
    std::vector<Matrix> enrolments;
    enrolments.reserve(examples.size());
    for (const Mixture& example : examples)
      enrolments.push_back(spectral_features(band_powers(example.enrolment)));
    const at::Tensor embeddings = encoder_(to_batch(enrolments, device_));
    return std::visit(
        [&](const auto& network) { return estimate(network, examples, enrolments, embeddings); }, network_);
  }

 private:
  SpeakerEncoder<TorchBackend> encoder_;
  Network<TorchBackend> network_;
  at::Device device_;
};

std::string validate(const JointModel& model, const Corpus& corpus, int cases) {
  const at::NoGradGuard no_gradients;
  Random random(0);
  std::vector<float> gains;
  while (std::ssize(gains) < cases) {
    std::vector<Mixture> examples(std::min<std::size_t>(cases - gains.size(), 4));
    for (Mixture& example : examples) example = validation_mixture(corpus, random);
    const Estimates batch = model(examples);
    const Matrix gain = to_matrix(batch.si_sdr_db(batch.outputs[0]).sub(batch.si_sdr_db(batch.mixture)));
    gains.insert(gains.end(), gain.data(), gain.data() + gain.size());
  }
  return "SI-SDR gain " + fixed(as_array(gains).mean(), 2) + " dB, " +
         fixed(100 * (as_array(gains) < 1).cast<double>().mean(), 1) + "% under 1 dB";
}

}  // namespace

Outcome train_extractor(const DataOptions& data, const RunOptions& run, const ExtractorOptions& options) {
  const at::Device device = prepare(run);
  in_range("the encoder's relative rate", options.encoder_rate, 0, 10);
  in_range("the weight of absent targets", options.absent_weight, 0, 10);
  nn::WeightFile start = starting_point(run);
  if (start.metadata.empty())
    fail("the extractor needs a trained speaker encoder or extractor to start from");
  const EncoderShape encoder = EncoderShape::read(start);
  const ExtractorShape shape =
      start.text("format") == kExtractorFormat ? ExtractorShape::read(start) : options.shape;
  Task task;
  task.header.set_format(kExtractorFormat, kModelVersion);
  encoder.write(task.header);
  shape.write(task.header);

  const Corpus corpus(data);
  run.log(corpus.summary());
  const Acoustics acoustics(corpus);
  Parameters parameters(std::move(start), device, run.seed);
  const JointModel model(parameters, encoder, shape);

  task.relative_rate = [&](const std::string& name) {
    return name.starts_with("encoder.") ? options.encoder_rate : 1;
  };
  task.loss = [&](Random& random, double /*progress*/) {
    std::vector<Mixture> examples(run.batch);
    for (Mixture& example : examples) {
      example = training_mixture(corpus, acoustics, static_cast<std::size_t>(run.crop_s * kRateHz), random);
    }
    const Estimates batch = model(examples);
    at::Tensor loss = batch.mixture.new_zeros({});
    for (std::size_t i = 0; i < batch.outputs.size(); ++i) {
      const at::Tensor error_energy = energy_of(batch.outputs[i].sub(batch.target)).add(batch.unreachable);
      loss = loss.add(extraction_loss(error_energy, batch.target_energy(), energy_of(batch.mixture),
                                      options.absent_weight),
                      batch.weights[i]);
    }
    if (!batch.either_voice.defined()) return loss;
    const at::Tensor error_energy =
        energy_of(batch.either_voice.sub(batch.target))
            .minimum(energy_of(batch.mixture.sub(batch.either_voice).sub(batch.target)));
    // Its error levels off early, so that examples of one talker do not rule it.
    return loss.add(
        error_energy.add(batch.unreachable).div(energy_of(batch.mixture).add(1e-12)).add(0.01).log10().mean(),
        10);
  };
  task.validate = [&] { return validate(model, corpus, run.validation_cases); };
  return run_task(task, parameters, run);
}

}  // namespace earshot::train
