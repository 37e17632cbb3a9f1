#pragma once

#include <complex>
#include <memory>
#include <span>

struct fftwf_plan_s;

namespace earshot {

/// A real transform of one size, between two buffers of its own. Neither direction is normalised.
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

  std::size_t size_;
  std::unique_ptr<float, Free> samples_;
  std::unique_ptr<std::complex<float>, Free> bins_;
  fftwf_plan_s* forward_plan_ = nullptr;
  fftwf_plan_s* inverse_plan_ = nullptr;
};

/// The smallest multiple of 16 from `size` on that has no prime factor above 5.
int fast_fft_size(int size);

}  // namespace earshot
