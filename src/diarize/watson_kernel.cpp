#include "diarize/watson_kernel.hpp"

#include "core/fast_exp.hpp"
#include "core/lanes.hpp"
#include "earshot/diarize/array.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members are inline functions

namespace earshot::diarize {
namespace {

/// A group of bins of z, as the pairs whose products with a centroid's sum to the two parts of aᴴz.
struct Observed {
  std::int16_t for_real[kMaxMicrophones][2 * kGroup];
  std::int16_t for_imaginary[kMaxMicrophones][2 * kGroup];
};

void observe(const WatsonFrame& frame, Index first, Observed& observed) {
  const Index count = frame.bins - first < kGroup ? frame.bins - first : kGroup;
  for (Index microphone = 0; microphone < frame.microphones; ++microphone) {
    const float* real = frame.features + microphone * frame.bins + first;
    const float* imaginary = real + frame.microphones * frame.bins;
    std::int16_t* for_real = observed.for_real[microphone];
    std::int16_t* for_imaginary = observed.for_imaginary[microphone];
    const auto put = [&](Index bins) {
#pragma omp simd
      for (Index bin = 0; bin < bins; ++bin) {
        for_real[2 * bin] = to_int16(real[bin] * kUnitLength);
        for_imaginary[2 * bin] = for_real[2 * bin + 1] = to_int16(imaginary[bin] * kUnitLength);
        for_imaginary[2 * bin + 1] = static_cast<std::int16_t>(-for_real[2 * bin]);
      }
    };
    count == kGroup ? put(kGroup) : put(count);
  }
}

}  // namespace

template <>
void WatsonKernel<kIsa>::run(const WatsonFrame& frame) {
  constexpr float kPerUnit = 1 / (kUnitLength * kUnitLength);
  constexpr Index kRow = 2L * kGroup;
  Observed observed{};
  const Index microphones = frame.microphones;
  const Index stride = (microphones + 1) * kRow;
  for (Index first = 0; first < frame.bins; first += kLanes) {
    if (first % kGroup == 0) observe(frame, first, observed);
    const Index offset = 2 * (first % kGroup);
    const std::int16_t* entry = frame.entries + first / kGroup * frame.classes * stride + offset;
    for (Index index = 0; index < frame.classes; ++index, entry += stride) {
      Ints real{};
      Ints imaginary{};
      for (Index microphone = 0; microphone < microphones; ++microphone) {
        const auto centroid = load<Ints>(entry + microphone * kRow);
        real = add_products(real, centroid, load<Ints>(observed.for_real[microphone] + offset));
        imaginary =
            add_products(imaginary, centroid, load<Ints>(observed.for_imaginary[microphone] + offset));
      }
      const Floats match = (to_floats(real) * to_floats(real) + to_floats(imaginary) * to_floats(imaginary)) *
                           (kPerUnit * kPerUnit);
      const auto shape = load<Ints>(entry + microphones * kRow);
      store((to_floats(shape & 0xFFFF) * match - to_floats(shape >> 16)) * (1 / kConcentrationScale),
            frame.likelihoods + index * frame.bins + first, frame.bins - first);
    }
  }
  float* values = frame.likelihoods;
  for (Index i = 0, count = frame.bins * frame.classes; i < count; ++i) values[i] = fast_exp(values[i]);
}

}  // namespace earshot::diarize

// NOLINTEND(modernize-avoid-c-arrays)
