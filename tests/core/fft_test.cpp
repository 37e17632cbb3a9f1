#include "core/dsp/fft.hpp"

#include <fftw3.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <thread>
#include <vector>

namespace earshot {
namespace {

TEST(Fft, IsPlannedWhileTheHostProgramPlansItsOwn) {
  const std::jthread host([](const std::stop_token& stop) {
    std::vector<float> samples(4096);
    for (int size = 0; !stop.stop_requested(); ++size)
      fftwf_destroy_plan(
          fftwf_plan_r2r_1d(100 + size % 3000, samples.data(), samples.data(), FFTW_R2HC, FFTW_ESTIMATE));
  });
  for (int size = 100; size < 700; size += 2) {
    RealFft fft(size);
    std::ranges::fill(fft.samples(), 1.F);
    fft.forward();
    ASSERT_NEAR(fft.bins()[0].real(), size, 0.01);
  }
}

}  // namespace
}  // namespace earshot
