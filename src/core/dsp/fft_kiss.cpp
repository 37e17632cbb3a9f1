#include <kiss_fftr.h>

#include <new>

#include "core/dsp/fft.hpp"

namespace earshot {
namespace {

kiss_fft_cpx* as_kiss(std::complex<float>* bins) { return reinterpret_cast<kiss_fft_cpx*>(bins); }

struct FreePlan {
  void operator()(kiss_fftr_state* plan) const { kiss_fftr_free(plan); }
};
using Plan = std::unique_ptr<kiss_fftr_state, FreePlan>;

Plan make_plan(std::size_t size, bool inverse) {
  Plan plan(kiss_fftr_alloc(static_cast<int>(size), inverse ? 1 : 0, nullptr, nullptr));
  if (!plan) throw std::bad_alloc();
  return plan;
}

}  // namespace

/// A plan of KISS FFT holds its own working memory, so transforms cannot share one.
struct RealFft::Plans {
  Plan forward;
  Plan inverse;
};

std::shared_ptr<const RealFft::Plans> RealFft::make_plans() {
  return std::make_shared<Plans>(Plans{make_plan(size_, false), make_plan(size_, true)});
}

void RealFft::forward() { kiss_fftr(plans_->forward.get(), samples_.get(), as_kiss(bins_.get())); }

void RealFft::inverse() { kiss_fftri(plans_->inverse.get(), as_kiss(bins_.get()), samples_.get()); }

}  // namespace earshot
