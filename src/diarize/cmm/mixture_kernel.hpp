#pragma once

#include <cstddef>

#include "core/simd/kernels.hpp"

namespace earshot::diarize {

/// One frame's likelihoods under a mixture. The kernel fills whichever results are not null.
struct Mixture {
  std::ptrdiff_t bins;
  std::ptrdiff_t components;
  const float* likelihoods;  ///< Each component's bins.
  const float* weights;
  float* evidence;  ///< For each bin: the weighted sum of its likelihoods.
  float* growth;    ///< For each component: the mean over the bins of its likelihood over the evidence.
};

template <Isa>
struct MixtureKernel {
  static void run(const Mixture& mixture);
};

}  // namespace earshot::diarize
