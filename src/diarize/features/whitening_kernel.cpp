#include "diarize/features/whitening_kernel.hpp"

#include "core/simd/lanes.hpp"
#include "earshot/diarize/array.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members are inline functions

namespace earshot::diarize {
namespace {

[[gnu::always_inline]] inline void whiten_bins(WhiteningFrame frame, Index first, Index count) {
  const Index microphones = frame.microphones;
  const auto row = [&](const float* rows, Index index) {
    return load(rows + index * frame.bins + first, count);
  };
  Floats white[2 * kMaxMicrophones];
  Floats power = Floats{} + 1e-30F;
  for (Index microphone = 0; microphone < microphones; ++microphone) {
    Floats real{};
    Floats imaginary{};
    for (Index other = 0; other <= microphone; ++other) {
      const Index entry = microphone * microphones + other;
      real += row(frame.real, entry) * row(frame.observed, other);
      imaginary += row(frame.real, entry) * row(frame.observed, microphones + other);
      if (frame.imaginary == nullptr) continue;
      real -= row(frame.imaginary, entry) * row(frame.observed, microphones + other);
      imaginary += row(frame.imaginary, entry) * row(frame.observed, other);
    }
    white[microphone] = real;
    white[microphones + microphone] = imaginary;
    power += real * real + imaginary * imaginary;
  }
  store(power, frame.power + first, count);
  const Floats scale = 1 / root(power);
  for (Index index = 0; index < 2 * microphones; ++index)
    store(white[index] * scale, frame.features + index * frame.bins + first, count);
}

}  // namespace

template <>
void WhiteningKernel<kIsa>::run(const WhiteningFrame& frame) {
  Index first = 0;
  for (; first + kLanes <= frame.bins; first += kLanes) whiten_bins(frame, first, kLanes);
  if (first < frame.bins) whiten_bins(frame, first, frame.bins - first);
}

}  // namespace earshot::diarize

// NOLINTEND(modernize-avoid-c-arrays)
