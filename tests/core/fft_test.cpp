#include "core/dsp/fft.hpp"

#include <gtest/gtest.h>
#ifdef EARSHOT_FFT_fftw
#include <fftw3.h>
#endif

#include <algorithm>
#include <numbers>
#include <random>
#include <thread>
#include <vector>

namespace earshot {
namespace {

TEST(Fft, IsTheDiscreteFourierTransformAndItsInverse) {
  std::mt19937 random(1);
  for (const int size : {2, 16, 154, 512, 720, 1440}) {
    std::vector<float> samples(size);
    std::ranges::generate(samples, [&] { return std::uniform_real_distribution(-1.F, 1.F)(random); });
    RealFft fft(size);
    std::ranges::copy(samples, fft.samples().begin());
    fft.forward();
    for (int bin = 0; bin <= size / 2; ++bin) {
      std::complex<double> sum;
      for (int at = 0; at < size; ++at)
        sum += std::polar(1.0, -2 * std::numbers::pi * bin * at / size) * static_cast<double>(samples[at]);
      ASSERT_LT(std::abs(sum - std::complex<double>(fft.bins()[bin])), 1e-6 * std::sqrt(size)) << size;
    }
    fft.inverse();
    for (int at = 0; at < size; ++at)
      ASSERT_NEAR(fft.samples()[at] / static_cast<float>(size), samples[at], 1e-6);
  }
}

#ifdef EARSHOT_FFT_fftw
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
#endif

}  // namespace
}  // namespace earshot
