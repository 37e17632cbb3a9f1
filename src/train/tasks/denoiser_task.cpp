#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>

#include "core/parallel/parallel.hpp"
#include "core/text/text.hpp"
#include "enhance/look_ahead_network.hpp"
#include "enhance/suppressor.hpp"
#include "train/backend/torch_backend.hpp"
#include "train/data/noisy_speech.hpp"
#include "train/loop.hpp"
#include "train/losses/perceptual_loss.hpp"

namespace earshot::train {
namespace {

using namespace enhance;  // NOLINT(google-build-using-namespace): this file trains that module

/// The first of every so many examples of a batch are mostly in a room, and they alone teach dryness.
constexpr int kExamplesToRoom = 4;
constexpr double kFirstRoomChance = 0.6;
constexpr double kOtherRoomChance = 0.03;
/// Some batches have fewer and longer examples, so that the recurrent states hold over a long stream.
constexpr int kLongCrops = 4;
constexpr double kLongChance = 0.15;
constexpr int kValidationBatch = 16;
/// Of the causal network's losses, beside those of the stage that looks ahead.
constexpr double kStreamWeight = 0.6;

/// The amplitude estimator's gains, interpolated in a table so that they have gradients.
at::Tensor gains_for(const at::Tensor& log_snr) {
  constexpr float kReach = 12;
  constexpr int kSteps = 96;
  static const at::Tensor table =
      to_tensor(phase_blind_gains(Eigen::ArrayXf::LinSpaced(kSteps + 1, -kReach, kReach).logistic()))
          .flatten();
  const at::Tensor values = beside(log_snr, table);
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

at::Tensor compressed(const at::Tensor& power) { return power.add(1e-8).sqrt().sqrt(); }

std::int64_t first_count(std::int64_t examples) { return (examples + kExamplesToRoom - 1) / kExamplesToRoom; }

struct Batch {
  Batch() = default;
  Batch(const std::vector<NoisySpeech>& examples, at::Device device)
      : levels(batch_of(examples, device, &NoisySpeech::levels)),
        snrs(batch_of(examples, device, &NoisySpeech::snrs)),
        patches(batch_of(examples, device, &NoisySpeech::patches)),
        noisy_power(batch_of(examples, device, &NoisySpeech::noisy_power)),
        clean_power(batch_of(examples, device, &NoisySpeech::clean_power)),
        along(batch_of(examples, device, &NoisySpeech::along)),
        across(batch_of(examples, device, &NoisySpeech::across)),
        pitch_hz(batch_of(examples, device, &NoisySpeech::pitch_hz)),
        first_dry_power(batch_of(std::span(examples).first(first_count(std::ssize(examples))), device,
                                 &NoisySpeech::dry_power)) {}

  at::Tensor levels;
  at::Tensor snrs;
  at::Tensor patches;
  at::Tensor noisy_power;
  at::Tensor clean_power;
  at::Tensor along;
  at::Tensor across;
  at::Tensor pitch_hz;
  at::Tensor first_dry_power;
};

template <class Draw>
Batch draw_batch(int count, at::Device device, const Draw& draw) {
  std::vector<NoisySpeech> examples;
  while (std::ssize(examples) < count)
    examples.push_back(draw(std::ssize(examples) < first_count(count) ? kFirstRoomChance : kOtherRoomChance));
  return {examples, device};
}

at::Tensor first_of(const at::Tensor& examples) {
  return examples.narrow(0, 0, first_count(examples.size(0)));
}

/// Those of one stage's result.
struct Losses {
  at::Tensor error_db;       ///< Of the complex spectrum.
  at::Tensor compressed_db;  ///< Of compressed magnitudes, in which quiet speech counts too.
  at::Tensor treble_db;      ///< The same above 8 kHz, which has little of the power.
  at::Tensor perceptual;
  at::Tensor envelope;
  at::Tensor dry_db;  ///< `compressed_db` and `perceptual` against dry speech.
  at::Tensor dry_perceptual;

  [[nodiscard]] at::Tensor total() const {
    return perceptual.add(error_db, 0.06)
        .add(compressed_db, 0.04)
        .add(treble_db, 0.012)
        .add(envelope, 3)
        .add(dry_db, 0.025)
        .add(dry_perceptual, 0.2);
  }
};

Losses losses_of(const Batch& batch, const at::Tensor& log_snr, const std::optional<at::Tensor>& phase_shifts,
                 const at::Tensor& dryness) {
  const at::Tensor gains = gains_for(log_snr);
  const at::Tensor& clean = batch.clean_power;
  const at::Tensor power = gains.square().mul(batch.noisy_power);
  at::Tensor along = batch.along;
  if (phase_shifts) {
    const auto parts = along.split_with_sizes({Bands::kFine, Bands::kCount - Bands::kFine}, 2);
    along = TorchBackend::join(phase_shifts->cos().mul(parts[0]).addcmul(phase_shifts->sin(), batch.across),
                               parts[1]);
  }
  const at::Tensor wanted = compressed(clean);
  const at::Tensor misfit = compressed(power).sub(wanted).square();
  const auto treble = [](const at::Tensor& all) { return all.slice(2, Bands::kBelowTreble); };
  // Dryness has no say in what is noise.
  const at::Tensor dry_power = first_of(power).detach().mul(dryness.sigmoid().square());
  const at::Tensor wanted_dry = compressed(batch.first_dry_power);
  return {
      .error_db = decibels(power.add(clean).addcmul(gains, along, -2).relu(), clean, 1e-4).mean(),
      .compressed_db = decibels(misfit, wanted.square(), 1e-3).mean(),
      .treble_db = decibels(treble(misfit), treble(wanted).square(), 5e-3).mean(),
      .perceptual = perceptual_loss(power, clean).mean(),
      .envelope = envelope_loss(power, clean),
      .dry_db = decibels(compressed(dry_power).sub(wanted_dry).square(), wanted_dry.square(), 1e-3).mean(),
      .dry_perceptual = perceptual_loss(dry_power, batch.first_dry_power).mean()};
}

class Denoiser {
 public:
  struct Result {
    std::vector<Losses> stages;  ///< The causal one, then any that looks ahead.
    at::Tensor voice;
  };

  Denoiser(Parameters& parameters, const DenoiserShape& shape) : network_(parameters, shape) {
    if (shape.ahead_blocks > 0) ahead_.emplace(parameters, shape);
  }

  Result operator()(const Batch& batch) const {
    auto states = network_.first_states();
    const auto causal = network_(batch.levels, batch.snrs, states);
    const auto dryness_of = [&](const auto& network, const at::Tensor& steps) {
      return network.dryness(first_of(steps), first_of(batch.levels), first_of(batch.snrs));
    };
    const at::Tensor dryness = dryness_of(network_, causal.steps);
    Result result{{losses_of(batch, causal.log_snr, {}, dryness)},
                  voice_loss(causal.voice, batch.pitch_hz, batch.clean_power)};
    if (!ahead_) return result;
    const auto late = (*ahead_)(batch.levels, batch.snrs, causal.steps, causal.log_snr, batch.patches);
    result.stages.push_back(
        losses_of(batch, late.log_snr, late.phase_shifts, dryness.add(dryness_of(*ahead_, late.steps))));
    return result;
  }

 private:
  DenoiserNetwork<TorchBackend> network_;
  std::optional<LookAheadNetwork<TorchBackend>> ahead_;
};

/// The shape to train. Blocks that `start` lacks get a last layer of zeros there, so they start as no change.
DenoiserShape grow(nn::WeightFile& start, const DenoiserShape& wanted) {
  if (start.metadata.empty()) return wanted;
  add_treble_bands(start);
  DenoiserShape shape = DenoiserShape::read(start);
  const auto add_blocks = [&](int& blocks, int count, const std::string& stack, const char* layer, int rows,
                              int columns) {
    for (; blocks < count; ++blocks)
      start.tensors[stack + std::to_string(blocks) + layer] = Matrix::Zero(rows, columns);
  };
  using Ahead = LookAheadNetwork<TorchBackend>;
  add_blocks(shape.blocks, wanted.blocks, "denoiser.block", ".output.weight", shape.channels, shape.channels);
  add_blocks(shape.ahead_blocks, wanted.ahead_blocks, "ahead.block", ".narrow.weight", Ahead::kHidden,
             shape.channels);
  add_blocks(shape.refiner_blocks, wanted.refiner_blocks, "ahead.refiner.block", ".narrow.weight",
             Ahead::kRefinerChannels, Ahead::kRefinerChannels);
  shape.version = kDenoiserVersion;
  return shape;
}

/// Each figure is the causal network's, and then that with the stage that looks ahead.
std::string validate(const Denoiser& denoiser, const std::vector<Batch>& batches) {
  const at::NoGradGuard no_gradients;
  std::vector<Denoiser::Result> results;
  std::ranges::transform(batches, std::back_inserter(results), std::cref(denoiser));
  const auto means = [&](at::Tensor Losses::* loss, double sign, int digits) {
    std::string text;
    for (std::size_t stage = 0; stage < results[0].stages.size(); ++stage) {
      double sum = 0;
      for (const Denoiser::Result& result : results) sum += (result.stages[stage].*loss).item<double>();
      text += (stage > 0 ? "; " : "") + fixed(sign * sum / static_cast<double>(results.size()), digits);
    }
    return text;
  };
  return "SDR " + means(&Losses::error_db, -1, 2) + " dB, disturbance " + means(&Losses::perceptual, 1, 3) +
         ", treble " + means(&Losses::treble_db, -1, 1) + " dB, disturbance against dry speech " +
         means(&Losses::dry_perceptual, 1, 3);
}

}  // namespace

Outcome train_denoiser(const DataOptions& data, const RunOptions& run, const DenoiserShape& shape,
                       const DenoiserOptions& options) {
  const at::Device device = prepare(run);
  in_range("the causal network's share of the learning rate", options.stream_rate, 0, 10);
  Task task;
  shape.write(task.header);  // which checks it
  nn::WeightFile start = starting_point(run);
  const DenoiserShape used = grow(start, shape);
  used.write(task.header);

  const Corpus corpus({data.speech, data.noise},
                      {{data.music, data.validation, run.log, options.validation_noise, kFullRateHz}});
  run.log(corpus.summary());
  const Augmentation augmentation(corpus);
  const NoisySpeechMixer mixer(augmentation);
  Parameters parameters(std::move(start), device, run.seed);
  const Denoiser denoiser(parameters, used);

  task.relative_rate = [&](const std::string& name) {
    return name.starts_with("denoiser.") ? options.stream_rate : 1;
  };
  task.prepare = [&](Random& random) -> Loss {
    const int joined = random.chance(kLongChance) ? std::min(run.batch, kLongCrops) : 1;
    const Batch batch = draw_batch(run.batch / joined, device, [&](double room_chance) {
      return mixer.training_example(run.crop_s * joined, room_chance, random);
    });
    return [&denoiser, batch](double /*progress*/) {
      const auto [stages, voice] = denoiser(batch);
      const at::Tensor loss = stages.back().total().add(voice, 0.1);
      return stages.size() > 1 ? loss.add(stages.front().total(), kStreamWeight) : loss;
    };
  };
  std::vector<Batch> held_out((run.validation_cases + kValidationBatch - 1) / kValidationBatch);
  in_parallel(held_out.size(), [&](std::size_t index) {
    at::internal::lazy_init_num_threads();
    Random random(0, index);
    held_out[index] = draw_batch(kValidationBatch, device, [&](double room_chance) {
      return mixer.validation_example(run.crop_s, room_chance, random);
    });
  });
  task.validate = [&](nn::WeightFile& /*model*/) { return validate(denoiser, held_out); };
  return run_task(task, parameters, run);
}

}  // namespace earshot::train
