#include "train/losses/waveform_batch.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/complex.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/fft_irfft.h>
#include <ATen/ops/fft_rfft.h>

#include "core/dsp/window.hpp"
#include "extract/features.hpp"
#include "train/backend/torch_backend.hpp"

namespace earshot::train {
namespace {

using extract::kBands;
using extract::kFineBands;
using extract::kFraming;

at::Tensor in_hops(const std::vector<Mixture>& examples, at::Device device, Samples Mixture::* part) {
  return batch_of(examples, device, [&](const Mixture& example) {
    const Samples& samples = example.*part;
    Matrix hops = Matrix::Zero(extract::frame_count(samples.size()), kFraming.hop);
    std::ranges::copy(samples, hops.data() + kFraming.delay());
    return hops;
  });
}

}  // namespace

WaveformBatch::WaveformBatch(const std::vector<Mixture>& examples, at::Device device)
    : mixture_(in_hops(examples, device, &Mixture::mixture)),
      target_(in_hops(examples, device, &Mixture::target)),
      window_(to_batch({as_array(analysis_window(kFraming)).transpose()}, device)) {
  const at::Tensor bins = at::arange(kFraming.bins(), at::TensorOptions(device));
  band_of_bin_ =
      bins.minimum(bins.sub(kFineBands).floor_divide(speaker::kCoarseWidth).clamp(0).add(kFineBands))
          .clamp_max(kBands - 1);
}

Estimates WaveformBatch::masked(const at::Tensor& real, const at::Tensor& imaginary) const {
  const at::Tensor spectra = at::fft_rfft(at::constant_pad_nd(mixture_.flatten(1), {0, kFraming.delay()})
                                              .unfold(1, kFraming.size, kFraming.hop)
                                              .mul(window_));
  const auto spread = [&](const at::Tensor& gains) {
    return TorchBackend::reshape(gains, kBands).index_select(2, band_of_bin_);
  };
  const at::Tensor frames = at::fft_irfft(spectra.mul(at::complex(spread(real), spread(imaginary))))
                                .mul(window_.div(window_.square().sum().div(kFraming.hop)));
  return {.outputs = {TorchBackend::overlap_add(frames, kFraming.hop)},
          .weights = {1},
          .mixture = mixture_,
          .target = target_,
          .unreachable = target_.new_zeros({target_.size(0)})};
}

}  // namespace earshot::train
