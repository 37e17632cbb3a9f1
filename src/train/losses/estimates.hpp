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

/// A gain on a band reaches only the target's part along the mixture. So these few numbers a band give
/// the error of the complex spectrum exactly.
struct Bands {
  explicit Bands(const Mixture& example);

  Matrix power;
  Matrix magnitude;
  Matrix target_along;
  Matrix target_energy = Matrix::Zero(1, 1);
};

/// The `Bands` of a batch, on the device.
class BandBatch {
 public:
  BandBatch(const std::vector<Bands>& bands, at::Device device);

  [[nodiscard]] Estimates masked(const at::Tensor& masks) const;

 private:
  at::Tensor magnitude_;
  at::Tensor along_;
  at::Tensor target_energy_;
};

/// Makes the features of a batch, and gives the call that runs the networks on them.
using PrepareEstimates = std::function<std::function<Estimates()>(const std::vector<Mixture>&)>;

/// Mixtures of validation speakers through three channels, whose features are made once.
class Validation {
 public:
  Validation(const PrepareEstimates& model, const Augmentation& augmentation, int cases);

  /// A line about the SI-SDR gain on them.
  [[nodiscard]] std::string report() const;

 private:
  std::array<std::vector<std::function<Estimates()>>, 3> batches_;  ///< Of each channel.
};

}  // namespace earshot::train
