#include <fftw3.h>

#include <map>
#include <mutex>

#include "core/dsp/fft.hpp"

namespace earshot {
namespace {

fftwf_complex* as_fftw(std::complex<float>* bins) { return reinterpret_cast<fftwf_complex*>(bins); }

/// FFTW has one planner for the whole process. This has it lock itself, before the program starts a thread
/// that might plan too.
[[gnu::constructor(101)]] void share_planner() { fftwf_make_planner_thread_safe(); }

}  // namespace

struct RealFft::Plans {
  fftwf_plan forward;
  fftwf_plan inverse;
};

std::shared_ptr<const RealFft::Plans> RealFft::make_plans() {
  // The planner is slow, but any thread may run a plan on its own buffers. So each size
  // is planned once and kept. Estimated plans, unlike measured ones, give the same result on every run.
  static std::mutex mutex;
  static auto& kept = *new std::map<int, std::shared_ptr<const Plans>>;
  const int size = static_cast<int>(size_);
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Plans>& plans = kept[size];
  if (!plans) {
    plans = std::make_shared<Plans>(
        Plans{fftwf_plan_dft_r2c_1d(size, samples_.get(), as_fftw(bins_.get()), FFTW_ESTIMATE),
              fftwf_plan_dft_c2r_1d(size, as_fftw(bins_.get()), samples_.get(), FFTW_ESTIMATE)});
  }
  return plans;
}

void RealFft::forward() { fftwf_execute_dft_r2c(plans_->forward, samples_.get(), as_fftw(bins_.get())); }

void RealFft::inverse() { fftwf_execute_dft_c2r(plans_->inverse, as_fftw(bins_.get()), samples_.get()); }

}  // namespace earshot
