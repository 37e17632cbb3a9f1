#include "train/losses/estimates.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>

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
    : power(Matrix::Zero(extract::frame_count(example.mixture.size()), kBands)),
      target_along(power),
      target_across(power) {
  Samples both(2 * example.mixture.size());
  Eigen::Map<Matrix> columns(both.data(), std::ssize(example.mixture), 2);
  columns << as_array(example.mixture).matrix(), as_array(example.target).matrix();
  Eigen::ArrayXf bins;
  Eigen::ArrayXcf cross;
  std::size_t at = 0;
  double energy = 0;
  const auto on_frame = [&](Spectrum spectrum) {
    const auto mixture = as_array(spectrum).head(kFraming.bins());
    const auto target = as_array(spectrum).tail(kFraming.bins());
    cross = target * mixture.conjugate();
    extract::sum_into_bands(bins = mixture.abs2(), as_span(power).subspan(at, kBands));
    extract::sum_into_bands(bins = cross.real(), as_span(target_along).subspan(at, kBands));
    extract::sum_into_bands(bins = cross.imag(), as_span(target_across).subspan(at, kBands));
    energy += target.abs2().sum();
    at += kBands;
  };
  StftAnalyzer analyzer(kFraming, 2);
  analyzer.push(both, on_frame);
  analyzer.finish(on_frame);
  magnitude = power.cwiseSqrt();
  target_along.array() /= magnitude.array() + 1e-12F;
  target_across.array() /= magnitude.array() + 1e-12F;
  target_energy(0, 0) = static_cast<float>(energy);
}

BandBatch::BandBatch(const std::vector<Bands>& bands, at::Device device, bool is_complex)
    : magnitude_(batch_of(bands, device, &Bands::magnitude)),
      along_(batch_of(bands, device, &Bands::target_along)),
      across_(is_complex ? batch_of(bands, device, &Bands::target_across) : at::Tensor()),
      target_energy_(batch_of(bands, device, &Bands::target_energy)) {}

Estimates BandBatch::masked(const at::Tensor& masks) const {
  at::Tensor magnitude = magnitude_;
  Estimates batch{.weights = {1}, .mixture = magnitude, .target = along_};
  if (across_.defined()) {
    batch.target = at::cat({along_, across_}, 1);
    batch.mixture = at::cat({magnitude, magnitude.mul(0)}, 1);
    magnitude = at::cat({magnitude, magnitude}, 1);
  }
  batch.outputs = {masks.view_as(magnitude).mul(magnitude)};
  batch.unreachable = target_energy_.flatten().sub(energy_of(batch.target)).clamp_min(0);
  return batch;
}

std::string validate(const PrepareEstimates& model, const Augmentation& augmentation, int cases) {
  const at::NoGradGuard no_gradients;
  const auto gain_through = [&](const Chances& chances) {
    Random random(0);
    std::vector<float> gains;
    while (std::ssize(gains) < cases) {
      std::vector<Mixture> examples(std::min<std::size_t>(cases - gains.size(), 4));
      for (Mixture& example : examples) example = validation_mixture(augmentation, chances, random);
      const Estimates batch = model(examples)();
      const Matrix gain = to_matrix(batch.si_sdr_db(batch.outputs[0]).sub(batch.si_sdr_db(batch.mixture)));
      gains.insert(gains.end(), gain.data(), gain.data() + gain.size());
    }
    return fixed(as_array(gains).mean(), 2) + " dB (" +
           fixed(100 * (as_array(gains) < 1).cast<double>().mean(), 1) + "% under 1 dB)";
  };
  return "SI-SDR gain " + gain_through({}) + ", by telephone " + gain_through({.telephone = 1}) +
         ", from afar " + gain_through({.room = 1, .babble = 1, .min_snr_db = 15, .max_snr_db = 15});
}

}  // namespace earshot::train
