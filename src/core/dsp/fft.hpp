#pragma once

#include <complex>
#include <memory>
#include <span>

namespace earshot {

/// A real transform of one even size, between two buffers of its own. Neither direction is normalised, and
/// neither allocates if the size is one of `fast_fft_size`.
class RealFft {
 public:
  explicit RealFft(int size);

  [[nodiscard]] std::span<float> samples() { return {samples_.get(), size_}; }
  [[nodiscard]] std::span<std::complex<float>> bins() { return {bins_.get(), size_ / 2 + 1}; }
  void forward();
  /// Overwrites the bins too.
  void inverse();

 private:
  struct Free {
    void operator()(void* memory) const;
  };
  /// `fft_fftw.cpp` or `fft_kiss.cpp` defines these two, and both directions.
  struct Plans;
  std::shared_ptr<const Plans> make_plans();

  std::size_t size_;
  std::unique_ptr<float, Free> samples_;
  std::unique_ptr<std::complex<float>, Free> bins_;
  std::shared_ptr<const Plans> plans_;
};

/// The smallest multiple of 16 from `size` on that has no prime factor above 5.
int fast_fft_size(int size);

}  // namespace earshot
