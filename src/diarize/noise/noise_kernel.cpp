#include "diarize/noise/noise_kernel.hpp"

#include "core/simd/lanes.hpp"
#include "earshot/diarize/array.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members are inline functions

namespace earshot::diarize {
namespace {

[[gnu::always_inline]] inline void whiten_noise(NoiseFrame frame, Index first, Index count) {
  const Index microphones = frame.microphones;
  const auto row = [&](const float* rows, Index index) {
    return load(rows + index * frame.bins + first, count);
  };
  const auto eigenvector = [&](Index component, Index part) {
    return row(frame.eigenvectors, 2 * microphones * component + part);
  };
  Floats vector[2 * kMaxMicrophones];
  for (Index part = 0; part < 2 * microphones; ++part) vector[part] = row(frame.features, part);

  // The vector's part along each eigenvector, and the share of its power that is left.
  Floats real[kMaxComponents];
  Floats imaginary[kMaxComponents];
  Floats rest = Floats{} + 1;
  for (Index component = 0; component < frame.components; ++component) {
    Floats real_sum{};
    Floats imaginary_sum{};
    for (Index microphone = 0; microphone < microphones; ++microphone) {
      const Index other = microphones + microphone;
      real_sum += eigenvector(component, microphone) * vector[microphone] +
                  eigenvector(component, other) * vector[other];
      imaginary_sum += eigenvector(component, microphone) * vector[other] -
                       eigenvector(component, other) * vector[microphone];
    }
    real[component] = real_sum;
    imaginary[component] = imaginary_sum;
    rest -= real_sum * real_sum + imaginary_sum * imaginary_sum;
  }
  const Floats total = row(frame.power, 0);
  rest = larger(rest, Floats{}) * total;
  const Floats others = rest / static_cast<float>(microphones - frame.components);
  // Bounded, for sound that follows digital silence.
  const Floats white = row(frame.white_power, 0) + 1e-8F * total + 1e-30F;
  Floats snr = rest / white;
  for (Index component = 0; component < frame.components; ++component) {
    const Floats noise = larger(row(frame.eigenvalues, component), Floats{} + 1e-30F);
    const Floats power =
        (real[component] * real[component] + imaginary[component] * imaginary[component]) * total;
    snr += power / larger(noise, white);
    // Speech and its echoes are taken to have as much power here as along each of the others.
    const Floats excess = larger(noise - frame.tolerance * row(frame.white_power, 0), Floats{});
    const Floats gain = root((others + 1e-30F) / (others + excess + 1e-30F));
    const Floats cut = power < row(frame.reach, 0) * (noise + others) ? 1 - gain : Floats{};
    const Floats real_cut = cut * real[component];
    const Floats imaginary_cut = cut * imaginary[component];
    for (Index microphone = 0; microphone < microphones; ++microphone) {
      const Index other = microphones + microphone;
      vector[microphone] -=
          real_cut * eigenvector(component, microphone) - imaginary_cut * eigenvector(component, other);
      vector[other] -=
          real_cut * eigenvector(component, other) + imaginary_cut * eigenvector(component, microphone);
    }
  }
  store(snr, frame.power + first, count);
  Floats length = Floats{} + 1e-30F;
  for (Index part = 0; part < 2 * microphones; ++part) length += vector[part] * vector[part];
  const Floats scale = 1 / root(length);
  for (Index part = 0; part < 2 * microphones; ++part)
    store(vector[part] * scale, frame.features + part * frame.bins + first, count);
}

}  // namespace

template <>
void NoiseKernel<kIsa>::run(const NoiseFrame& frame) {
  Index first = 0;
  for (; first + kLanes <= frame.bins; first += kLanes) whiten_noise(frame, first, kLanes);
  if (first < frame.bins) whiten_noise(frame, first, frame.bins - first);
}

}  // namespace earshot::diarize

// NOLINTEND(modernize-avoid-c-arrays)
