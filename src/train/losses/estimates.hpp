#pragma once

#include "train/backend/parameters.hpp"
#include "train/data/mixtures.hpp"

namespace earshot::train {

inline at::Tensor energy_of(const at::Tensor& signals) { return signals.square().sum({1, 2}); }

/// A batch in the domain where a front end's error is measured.
struct Estimates {
  std::vector<at::Tensor> outputs;  ///< The result, then any that only help training.
  std::vector<double> weights;
  at::Tensor either_voice;  ///< If it is defined: an output that may be the target, or all the rest.
  at::Tensor mixture;
  at::Tensor target;
  at::Tensor unreachable;  ///< Each target's energy that is not in `target`, since no output can match it.

  [[nodiscard]] at::Tensor target_energy() const { return energy_of(target).add(unreachable); }
  [[nodiscard]] at::Tensor si_sdr_db(const at::Tensor& output) const;
  [[nodiscard]] at::Tensor loss(double absent_weight) const;
};

/// A gain on a band reaches only the target's parts along the mixture and, if it is complex, across it. So
/// these few numbers a band give the error of the complex spectrum exactly.
struct Bands {
  explicit Bands(const Mixture& example);

  Matrix power;
  Matrix magnitude;
  Matrix target_along;
  Matrix target_across;
  Matrix target_energy = Matrix::Zero(1, 1);
};

/// The `Bands` of a batch, on the device.
class BandBatch {
 public:
  BandBatch(const std::vector<Bands>& bands, at::Device device, bool is_complex);

  /// Complex masks have all imaginary parts after all real ones.
  [[nodiscard]] Estimates masked(const at::Tensor& masks) const;

 private:
  at::Tensor magnitude_;
  at::Tensor along_;
  at::Tensor across_;
  at::Tensor target_energy_;
};

/// Makes the features of a batch, and gives the call that runs the networks on them.
using PrepareEstimates = std::function<std::function<Estimates()>(const std::vector<Mixture>&)>;

/// A line about the SI-SDR gain on validation mixtures, through three channels.
std::string validate(const PrepareEstimates& model, const Augmentation& augmentation, int cases);

}  // namespace earshot::train
