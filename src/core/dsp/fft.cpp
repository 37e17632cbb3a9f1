#include "core/dsp/fft.hpp"

#include <fftw3.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace earshot {
namespace {

fftwf_complex* as_fftw(std::complex<float>* bins) { return reinterpret_cast<fftwf_complex*>(bins); }

/// FFTW has one planner for the whole process. This has it lock itself, before the program starts a thread
/// that might plan too.
[[gnu::constructor(101)]] void share_planner() { fftwf_make_planner_thread_safe(); }

}  // namespace

void RealFft::Free::operator()(void* memory) const { fftwf_free(memory); }

RealFft::RealFft(int size)
    : size_(size),
      samples_(fftwf_alloc_real(size_)),
      bins_(reinterpret_cast<std::complex<float>*>(fftwf_alloc_complex(size_ / 2 + 1))) {
  if (!samples_ || !bins_) throw std::bad_alloc();
  std::ranges::fill(samples(), 0.F);

  // The planner is slow, but any thread may run a plan on its own buffers. So each size
  // is planned once and kept. Estimated plans, unlike measured ones, give the same result on every run.
  static std::mutex mutex;
  static auto& plans = *new std::map<int, std::pair<fftwf_plan, fftwf_plan>>;
  const std::scoped_lock lock(mutex);
  auto& [forward_plan, inverse_plan] = plans[size];
  if (forward_plan == nullptr) {
    forward_plan = fftwf_plan_dft_r2c_1d(size, samples_.get(), as_fftw(bins_.get()), FFTW_ESTIMATE);
    inverse_plan = fftwf_plan_dft_c2r_1d(size, as_fftw(bins_.get()), samples_.get(), FFTW_ESTIMATE);
  }
  forward_plan_ = forward_plan;
  inverse_plan_ = inverse_plan;
}

void RealFft::forward() { fftwf_execute_dft_r2c(forward_plan_, samples_.get(), as_fftw(bins_.get())); }

void RealFft::inverse() { fftwf_execute_dft_c2r(inverse_plan_, as_fftw(bins_.get()), samples_.get()); }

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
