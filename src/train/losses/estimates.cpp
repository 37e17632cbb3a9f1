#include "train/losses/estimates.hpp"

#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>

#include "core/parallel/parallel.hpp"
#include "core/text/text.hpp"
#include "extract/features.hpp"
#include "train/losses/losses.hpp"

namespace earshot::train {

using extract::kBands;
using extract::kFraming;

at::Tensor Estimates::si_sdr_db(const at::Tensor& output) const {
  const at::Tensor explained = output.mul(target).sum({1, 2}).square().div(target_energy());
  return explained.div(energy_of(output).sub(explained).add(1e-12)).add(1e-12).log10().mul(10);
}

at::Tensor Estimates::loss(double absent_weight) const {
  at::Tensor sum = mixture.new_zeros({});
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const at::Tensor error_energy = energy_of(outputs[i].sub(target)).add(unreachable);
    sum = sum.add(extraction_loss(error_energy, target_energy(), energy_of(mixture), absent_weight),
                  weights[i]);
  }
  if (!either_voice.defined()) return sum;
  const at::Tensor error_energy =
      energy_of(either_voice.sub(target)).minimum(energy_of(mixture.sub(either_voice).sub(target)));
  // Its error levels off early, so that examples of one talker do not rule it.
  return sum.add(error_energy.add(unreachable).div(energy_of(mixture).add(1e-12)).add(0.01).log10().mean(),
                 10);
}

Bands::Bands(const Mixture& example)
    : power(Matrix::Zero(extract::frame_count(example.mixture.size()), kBands)), target_along(power) {
  Samples both(2 * example.mixture.size());
  Eigen::Map<Matrix> columns(both.data(), std::ssize(example.mixture), 2);
  columns << as_array(example.mixture).matrix(), as_array(example.target).matrix();
  Eigen::ArrayXf bins;
  std::size_t at = 0;
  double energy = 0;
  const auto on_frame = [&](Spectrum spectrum) {
    const auto mixture = as_array(spectrum).head(kFraming.bins());
    const auto target = as_array(spectrum).tail(kFraming.bins());
    extract::sum_into_bands(bins = mixture.abs2(), as_span(power).subspan(at, kBands));
    extract::sum_into_bands(bins = (target * mixture.conjugate()).real(),
                            as_span(target_along).subspan(at, kBands));
    energy += target.abs2().sum();
    at += kBands;
  };
  StftAnalyzer analyzer(kFraming, 2);
  analyzer.push(both, on_frame);
  analyzer.finish(on_frame);
  magnitude = power.cwiseSqrt();
  target_along.array() /= magnitude.array() + 1e-12F;
  target_energy(0, 0) = static_cast<float>(energy);
}

BandBatch::BandBatch(const std::vector<Bands>& bands, at::Device device)
    : magnitude_(batch_of(bands, device, &Bands::magnitude)),
      along_(batch_of(bands, device, &Bands::target_along)),
      target_energy_(batch_of(bands, device, &Bands::target_energy)) {}

Estimates BandBatch::masked(const at::Tensor& masks) const {
  return {.outputs = {masks.view_as(magnitude_).mul(magnitude_)},
          .weights = {1},
          .mixture = magnitude_,
          .target = along_,
          .unreachable = target_energy_.flatten().sub(energy_of(along_)).clamp_min(0)};
}

Validation::Validation(const PrepareEstimates& model, const Augmentation& augmentation, int cases) {
  constexpr std::size_t kBatch = 8;
  constexpr std::array<Chances, 3> kChannels{
      {{}, {.telephone = 1}, {.room = 1, .babble = 1, .min_snr_db = 15, .max_snr_db = 15}}};
  for (std::size_t channel = 0; channel < kChannels.size(); ++channel) {
    batches_.at(channel).resize((cases + kBatch - 1) / kBatch);
    in_parallel(batches_.at(channel).size(), [&](std::size_t batch) {
      at::internal::lazy_init_num_threads();
      Random random(0, batch);
      std::vector<Mixture> examples(std::min(cases - batch * kBatch, kBatch));
      for (Mixture& example : examples)
        example = validation_mixture(augmentation, kChannels.at(channel), random);
      batches_.at(channel)[batch] = model(examples);
    });
  }
}

std::string Validation::report() const {
  const at::NoGradGuard no_gradients;
  const auto gain_of = [](const std::vector<std::function<Estimates()>>& batches) {
    std::vector<at::Tensor> parts;
    for (const auto& estimate : batches) {
      const Estimates batch = estimate();
      parts.push_back(batch.si_sdr_db(batch.outputs[0]).sub(batch.si_sdr_db(batch.mixture)));
    }
    const Matrix gains = to_matrix(at::cat(parts));
    return fixed(gains.mean(), 2) + " dB (" + fixed(100 * (gains.array() < 1).cast<double>().mean(), 1) +
           "% under 1 dB)";
  };
  return "SI-SDR gain " + gain_of(batches_[0]) + ", by telephone " + gain_of(batches_[1]) + ", from afar " +
         gain_of(batches_[2]);
}

}  // namespace earshot::train
