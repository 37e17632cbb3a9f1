#pragma once

#include "core/arrays.hpp"
#include "extract/features.hpp"

namespace earshot::extract {

/// Takes a room's and a microphone's colour out of a recording, by making its mean spectrum that of typical
/// speech. The encoder hears colour as part of a voice, so without this, people who share one seem alike.
class Equaliser {
 public:
  /// Takes `band_powers` of speech.
  void add(const Eigen::Ref<const Matrix>& powers);
  Equaliser& operator+=(const Equaliser& other);

  /// The `spectral_features` of equalised `powers`.
  [[nodiscard]] Matrix features(const Matrix& powers) const;

 private:
  Eigen::Array<double, 1, kBands> sum_ = decltype(sum_)::Constant(1e-9);
};

}  // namespace earshot::extract
