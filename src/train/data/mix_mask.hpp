#pragma once

#include "train/data/data.hpp"

namespace earshot::train {

struct MixMask {
  Samples overlapped;  ///< Zhang et al., eq. 1
  Samples masked;      ///< eq. 2
};

/// Lays part of `interferer` over up to `max_share` of `speech`, and also gives `speech` with that part
/// silent.
MixMask mix_mask(const Samples& speech, const Samples& interferer, double max_share, Random& random);

}  // namespace earshot::train
