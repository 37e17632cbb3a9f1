#include "diarize/dictionary/watson_kernel.hpp"

#include <type_traits>

#include "core/simd/dot_products.hpp"
#include "core/simd/fast_math.hpp"
#include "earshot/diarize/array.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array's members are inline functions

namespace earshot::diarize {
namespace {

constexpr WatsonLayout kLayout{multiplies_bytes(kIsa)};
using Factors = std::conditional_t<kLayout.in_bytes, Int8, Int16>;

/// A vector of bins of z, as the words whose products with a centroid's sum to one part of aᴴz.
struct Observed {
  Ints start;
  Ints words[kMaxMicrophones];

  void set(Index word, Ints to) {
    words[word] = to;
    start = less_offset<Factors>(word == 0 ? Ints{} : start, to);
  }
};

void observe(const WatsonFrame& frame, Index first, Observed& for_real, Observed& for_imaginary) {
  for (Index word = 0; word < kLayout.words(frame.microphones); ++word) {
    const auto part = [&](Index index) {
      const Index microphone = (word * Factors::kInWord + index) / 2;
      if (microphone >= frame.microphones) return Floats{};
      return load(frame.features + (index % 2 * frame.microphones + microphone) * frame.bins + first,
                  frame.bins - first) *
             kLayout.unit();
    };
    for_real.set(word, to_words<Factors>(part));
    for_imaginary.set(word, to_words<Factors>([&](Index index) {
                        return index % 2 == 0 ? part(index + 1) : -part(index - 1);
                      }));
  }
}

/// With `words` as a constant, the observed ones stay in registers.
template <class Count>
[[gnu::always_inline]] inline void evaluate(WatsonFrame frame, Count words, Index first,
                                            const Observed& __restrict for_real,
                                            const Observed& __restrict for_imaginary) {
  constexpr float kPerUnit = 1 / (kLayout.unit() * kLayout.unit());
  const Index count = words;
  const Index stride = (count + 1) * kGroup;
  const std::int32_t* entry = frame.entries + first / kGroup * frame.classes * stride + first % kGroup;
  for (Index index = 0; index < frame.classes; ++index, entry += stride) {
    Ints real = for_real.start;
    Ints imaginary = for_imaginary.start;
#pragma GCC unroll 8
    for (Index word = 0; word < count; ++word) {
      const auto centroid = load<Ints>(entry + word * kGroup);
      real = Factors::multiply_add(real, centroid, for_real.words[word]);
      imaginary = Factors::multiply_add(imaginary, centroid, for_imaginary.words[word]);
    }
    const Floats match = to_floats(real) * to_floats(real) + to_floats(imaginary) * to_floats(imaginary);
    const auto shape = load<Ints>(entry + count * kGroup);
    const Floats scaled = to_floats(shape & 0xFFFF) * (kPerUnit * kPerUnit) * match - to_floats(shape >> 16);
    store(fast_exp(scaled * (1 / kConcentrationScale)), frame.likelihoods + index * frame.bins + first,
          frame.bins - first);
  }
}

}  // namespace

template <>
void WatsonKernel<kIsa>::run(const WatsonFrame& frame) {
  using WordsOfEight = std::integral_constant<Index, kLayout.words(8)>;
  const Index words = kLayout.words(frame.microphones);
  Observed for_real;
  Observed for_imaginary;
  for (Index first = 0; first < frame.bins; first += kLanes) {
    observe(frame, first, for_real, for_imaginary);
    words == WordsOfEight::value ? evaluate(frame, WordsOfEight(), first, for_real, for_imaginary)
                                 : evaluate(frame, words, first, for_real, for_imaginary);
  }
}

}  // namespace earshot::diarize

// NOLINTEND(modernize-avoid-c-arrays)
