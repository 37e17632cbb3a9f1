#include "core/dsp/fft.hpp"

#include <algorithm>
#include <new>

namespace earshot {
namespace {

/// FFTW runs a plan only on buffers that are aligned like those that it was made with.
constexpr std::align_val_t kAlignment{64};

template <class Value>
Value* allocate(std::size_t count) {
  return static_cast<Value*>(::operator new(count * sizeof(Value), kAlignment));
}

}  // namespace

void RealFft::Free::operator()(void* memory) const { ::operator delete(memory, kAlignment); }

RealFft::RealFft(int size)
    : size_(size),
      samples_(allocate<float>(size_)),
      bins_(allocate<std::complex<float>>(size_ / 2 + 1)),
      plans_(make_plans()) {
  std::ranges::fill(samples(), 0.F);
}

int fast_fft_size(int size) {
  for (int candidate = std::max((size + 15) / 16, 1);; ++candidate) {
    int rest = candidate;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return 16 * candidate;
  }
}

}  // namespace earshot
