#include <ATen/core/grad_mode.h>

#include "core/text/text.hpp"

#include "enhance/denoiser_features.hpp"
#include "enhance/denoiser_network.hpp"
#include "enhance/suppressor.hpp"
#include "train/backend/torch_backend.hpp"
#include "train/data/noisy_speech.hpp"
#include "train/loop.hpp"
#include "train/losses/perceptual_loss.hpp"

namespace earshot::train {
namespace {

using namespace enhance;  // NOLINT(google-build-using-namespace): this file trains that module
using Network = DenoiserNetwork<TorchBackend>;

/// The amplitude estimator's gains, interpolated in a table so that they have gradients.
at::Tensor gains_for(const at::Tensor& log_snr) {
  constexpr float kReach = 12;
  constexpr int kSteps = 96;
  static const at::Tensor table =
      to_tensor(phase_blind_gains(Eigen::ArrayXf::LinSpaced(kSteps + 1, -kReach, kReach).logistic()))
          .flatten();
  const at::Tensor values = table.to(log_snr.device());
  const at::Tensor position = log_snr.add(kReach).mul(kSteps / (2 * kReach)).clamp(0, kSteps - 1e-3);
  const at::Tensor whole = position.detach().floor();
  const at::Tensor index = whole.to(at::kInt).flatten();
  return values.index_select(0, index).view_as(whole).addcmul(
      values.diff().index_select(0, index).view_as(whole), position.sub(whole));
}

at::Tensor decibels(const at::Tensor& error, const at::Tensor& reference, double floor) {
  return error.sum({1, 2})
      .div(reference.sum({1, 2}).clamp_min(0.1 * static_cast<double>(error.size(1))))
      .add(floor)
      .log10()
      .mul(10);
}

at::Tensor binary_loss(const at::Tensor& logits, const at::Tensor& truth) {
  return logits.relu().sub(logits.mul(truth)).add(logits.abs().neg().exp().log1p()).mean();
}

/// Cross-entropies of pitch, voicing and speech. A pitch's label is shared between its two nearest classes.
at::Tensor voice_loss(const at::Tensor& voice, const at::Tensor& pitch_hz, const at::Tensor& clean_power) {
  constexpr int kBassBands = 4;
  const at::Tensor voiced = pitch_hz.gt(0).to(at::kFloat);
  const at::Tensor position =
      pitch_hz.div(kLowestPitchHz).log2().mul(kPitchClassesPerOctave).clamp(0, kPitchClasses - 1.001);
  const at::Tensor lower = position.to(at::kLong);
  const at::Tensor log_probability = voice.narrow(2, 0, kPitchClasses).log_softmax(2);
  const at::Tensor pitch =
      log_probability.gather(2, lower).lerp(log_probability.gather(2, lower.add(1)), position.frac());
  return binary_loss(voice.narrow(2, kVoicingColumn, 1), voiced)
      .add(binary_loss(
          voice.narrow(2, kSpeechColumn, 1),
          clean_power.narrow(2, kBassBands, Bands::kCount - kBassBands).sum(2, true).gt(3e-3).to(at::kFloat)))
      .sub(pitch.mul(voiced).mean());
}

struct Losses {
  at::Tensor error_db;       ///< Of the complex spectrum.
  at::Tensor compressed_db;  ///< Of compressed magnitudes, in which quiet speech counts too.
  at::Tensor perceptual;
  at::Tensor envelope;
  at::Tensor voice;
};

struct Batch {
  at::Tensor levels;
  at::Tensor snrs;
  at::Tensor noisy_power;
  at::Tensor clean_power;
  at::Tensor cross_power;
  at::Tensor pitch_hz;
};

Batch draw_batch(int examples, at::Device device, const std::function<NoisySpeech()>& draw) {
  std::vector<NoisySpeech> batch;
  std::vector<Matrix> levels;
  std::vector<Matrix> snrs;
  while (std::ssize(batch) < examples) {
    const Matrix& power = batch.emplace_back(draw()).noisy_power;
    levels.emplace_back(power.rows(), power.cols());
    snrs.emplace_back(power.rows(), power.cols());
    DenoiserFeatures features;
    for (Eigen::Index frame = 0; frame < power.rows(); ++frame) {
      features.push(power.row(frame));
      levels.back().row(frame) = features.levels();
      snrs.back().row(frame) = features.snrs();
    }
  }
  return {to_batch(levels, device),
          to_batch(snrs, device),
          batch_of(batch, device, &NoisySpeech::noisy_power),
          batch_of(batch, device, &NoisySpeech::clean_power),
          batch_of(batch, device, &NoisySpeech::cross_power),
          batch_of(batch, device, &NoisySpeech::pitch_hz)};
}

Losses losses_of(const Network& network, const Batch& batch) {
  Network::States states = network.first_states();
  const Network::Output output = network(batch.levels, batch.snrs, states);
  const at::Tensor gains = gains_for(output.log_snr);
  const at::Tensor& clean = batch.clean_power;
  const at::Tensor power = gains.square().mul(batch.noisy_power);
  const at::Tensor error = power.add(clean).addcmul(gains, batch.cross_power, -2);
  const auto compressed = [](const at::Tensor& powers) { return powers.add(1e-8).sqrt().sqrt(); };
  const at::Tensor wanted = compressed(clean);
  return {.error_db = decibels(error.relu(), clean, 1e-4).mean(),
          .compressed_db = decibels(compressed(power).sub(wanted).square(), wanted.square(), 1e-3).mean(),
          .perceptual = perceptual_loss(power, clean).mean(),
          .envelope = envelope_loss(power, clean),
          .voice = voice_loss(output.voice, batch.pitch_hz, clean)};
}

}  // namespace

Outcome train_denoiser(const DataOptions& data, const RunOptions& run, const DenoiserShape& shape) {
  const at::Device device = prepare(run);
  nn::WeightFile start = starting_point(run);
  const DenoiserShape used = start.metadata.empty() ? shape : DenoiserShape::read(start);
  Task task;
  used.write(task.header);

  const Corpus corpus = read_corpus(data, run);
  const Augmentation augmentation(corpus);
  const NoisySpeechMixer mixer(augmentation);
  Parameters parameters(std::move(start), device, run.seed);
  const Network network(parameters, used);

  task.prepare = [&](Random& random) -> Loss {
    const Batch batch =
        draw_batch(run.batch, device, [&] { return mixer.training_example(run.crop_s, random); });
    return [&network, batch](double /*progress*/) {
      const Losses losses = losses_of(network, batch);
      return losses.perceptual.add(losses.error_db, 0.06)
          .add(losses.compressed_db, 0.04)
          .add(losses.envelope, 3)
          .add(losses.voice, 0.1);
    };
  };
  task.validate = [&](nn::WeightFile& /*model*/) {
    const at::NoGradGuard no_gradients;
    Random random(0);
    const Losses losses = losses_of(network, draw_batch(run.validation_cases, device, [&] {
                                      return mixer.validation_example(run.crop_s, random);
                                    }));
    return "SDR " + fixed(-losses.error_db.item<double>(), 2) + " dB, disturbance " +
           fixed(losses.perceptual.item<double>(), 3) + ", voice loss " +
           fixed(losses.voice.item<double>(), 3);
  };
  return run_task(task, parameters, run);
}

}  // namespace earshot::train
