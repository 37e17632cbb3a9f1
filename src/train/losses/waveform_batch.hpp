#pragma once

#include "train/losses/estimates.hpp"

namespace earshot::train {

/// The samples of a batch, on the device. Frames overlap, so the error of a complex mask's result is less
/// than that of its spectra, and only synthesis shows it.
class WaveformBatch {
 public:
  WaveformBatch(const std::vector<Mixture>& examples, at::Device device);

  /// As `extract::apply_masks` does it, from the parts of each band's gain in each frame. A row of the
  /// results is a hop of samples, and `kFraming.delay()` zeros come first.
  [[nodiscard]] Estimates masked(const at::Tensor& real, const at::Tensor& imaginary) const;

 private:
  at::Tensor mixture_;
  at::Tensor target_;
  at::Tensor window_;
  at::Tensor band_of_bin_;
};

}  // namespace earshot::train
