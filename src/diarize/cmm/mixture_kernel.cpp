#include "diarize/cmm/mixture_kernel.hpp"

#include "core/simd/lanes.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members are inline functions

namespace earshot::diarize {
namespace {

/// Takes `kVectors` vectors of bins, of which the last has `last_count`.
template <int kVectors>
[[gnu::always_inline]] inline void mix_bins(Mixture mixture, Index first, Index last_count) {
  const auto count_of = [&](Index vector) { return vector + 1 < kVectors ? kLanes : last_count; };
  const auto likelihoods = [&](Index component, Index vector) {
    return load(mixture.likelihoods + component * mixture.bins + first + vector * kLanes, count_of(vector));
  };
  // Backward, so that the way forward starts with what is still in the cache.
  Floats sums[kVectors] = {};
  for (Index component = mixture.components - 1; component >= 0; --component) {
    const float weight = mixture.weights[component];
    if (weight == 0) continue;
#pragma GCC unroll 8
    for (Index vector = 0; vector < kVectors; ++vector)
      sums[vector] += weight * likelihoods(component, vector);
  }
#pragma GCC unroll 8
  for (Index vector = 0; vector < kVectors; ++vector) {
    if (mixture.evidence != nullptr)
      store(sums[vector], mixture.evidence + first + vector * kLanes, count_of(vector));
    sums[vector] = 1 / static_cast<float>(mixture.bins) / (sums[vector] + 1e-30F);
  }
  for (Index group = 0; mixture.growth != nullptr && group < mixture.components; group += kLanes) {
    const Index count = mixture.components - group;
    Floats shares[kLanes];
    for (Index member = 0; member < kLanes; ++member) {
      Floats share{};
      if (member < count) {
#pragma GCC unroll 8
        for (Index vector = 0; vector < kVectors; ++vector)
          share += sums[vector] * likelihoods(group + member, vector);
      }
      shares[member] = share;
    }
    const Floats earlier = first == 0 ? Floats{} : load(mixture.growth + group, count);
    store(earlier + sum_each(shares), mixture.growth + group, count);
  }
}

}  // namespace

template <>
void MixtureKernel<kIsa>::run(const Mixture& mixture) {
  Index first = 0;
  for (; first + 8L * kLanes <= mixture.bins; first += 8L * kLanes) mix_bins<8>(mixture, first, kLanes);
  for (; first < mixture.bins; first += kLanes) mix_bins<1>(mixture, first, mixture.bins - first);
}

}  // namespace earshot::diarize

// NOLINTEND(modernize-avoid-c-arrays)
