#include "diarize/watson_kernel.hpp"

#include "core/fast_math.hpp"
#include "core/lanes.hpp"
#include "earshot/diarize/array.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members are inline functions

namespace earshot::diarize {
namespace {

/// A vector of bins of z, as the pairs whose products with a centroid's sum to the two parts of aᴴz.
struct Observed {
  Ints for_real[kMaxMicrophones];
  Ints for_imaginary[kMaxMicrophones];
};

void observe(const WatsonFrame& frame, Index first, Observed& observed) {
  const auto pairs = [](Floats low, Floats high) {
    return (rounded(low) & 0xFFFF) | (rounded(high) & 0xFFFF) << 16;
  };
  for (Index microphone = 0; microphone < frame.microphones; ++microphone) {
    const float* row = frame.features + microphone * frame.bins + first;
    const Floats real = load(row, frame.bins - first) * kUnitLength;
    const Floats imaginary = load(row + frame.microphones * frame.bins, frame.bins - first) * kUnitLength;
    observed.for_real[microphone] = pairs(real, imaginary);
    observed.for_imaginary[microphone] = pairs(imaginary, -real);
  }
}

/// Several classes go together, so that no sum waits for the last.
template <int kClasses>
[[gnu::always_inline]] inline void evaluate(WatsonFrame frame, const Observed& observed, Index first_bin,
                                            Index first_class) {
  constexpr float kPerUnit = 1 / (kUnitLength * kUnitLength);
  constexpr Index kRow = 2L * kGroup;
  const Index stride = (frame.microphones + 1) * kRow;
  const std::int16_t* entries =
      frame.entries + (first_bin / kGroup * frame.classes + first_class) * stride + 2 * (first_bin % kGroup);
  Ints real[kClasses] = {};
  Ints imaginary[kClasses] = {};
  Index microphone = 0;
  do {
#pragma GCC unroll 8
    for (Index index = 0; index < kClasses; ++index) {
      const auto centroid = load<Ints>(entries + index * stride + microphone * kRow);
      real[index] = add_products(real[index], centroid, observed.for_real[microphone]);
      imaginary[index] = add_products(imaginary[index], centroid, observed.for_imaginary[microphone]);
    }
  } while (++microphone < frame.microphones);
#pragma GCC unroll 8
  for (Index index = 0; index < kClasses; ++index) {
    const Floats match = to_floats(real[index]) * to_floats(real[index]) +
                         to_floats(imaginary[index]) * to_floats(imaginary[index]);
    const auto shape = load<Ints>(entries + index * stride + frame.microphones * kRow);
    const Floats logarithms =
        (to_floats(shape & 0xFFFF) * (kPerUnit * kPerUnit) * match - to_floats(shape >> 16)) *
        (1 / kConcentrationScale);
    store(fast_exp(logarithms), frame.likelihoods + (first_class + index) * frame.bins + first_bin,
          frame.bins - first_bin);
  }
}

}  // namespace

template <>
void WatsonKernel<kIsa>::run(const WatsonFrame& frame) {
  constexpr int kTogether = 4;
  Observed observed;
  for (Index first = 0; first < frame.bins; first += kLanes) {
    observe(frame, first, observed);
    Index index = 0;
    for (; index + kTogether <= frame.classes; index += kTogether)
      evaluate<kTogether>(frame, observed, first, index);
    for (; index < frame.classes; ++index) evaluate<1>(frame, observed, first, index);
  }
}

}  // namespace earshot::diarize

// NOLINTEND(modernize-avoid-c-arrays)
