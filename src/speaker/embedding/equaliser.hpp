#pragma once

#include "core/arrays.hpp"
#include "speaker/features/band_features.hpp"

namespace earshot::speaker {

/// Takes a room's and a microphone's colour out of a recording, by making its mean spectrum that of typical
/// speech. The encoder hears colour as part of a voice, so without this, people who share one seem alike.
class Equaliser {
 public:
  using Gains = Eigen::Array<float, 1, kBands>;

  /// Takes `band_powers` of speech.
  void add(const Eigen::Ref<const Matrix>& powers);
  Equaliser& operator+=(const Equaliser& other);

  [[nodiscard]] Gains gains() const;

 private:
  Eigen::Array<double, 1, kBands> sum_ = decltype(sum_)::Constant(1e-9);
};

/// The `spectral_features` of `powers`, after the gains.
Matrix equalised_features(Matrix powers, const Equaliser::Gains& gains);

}  // namespace earshot::speaker
