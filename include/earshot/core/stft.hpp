#pragma once

#include <complex>
#include <memory>
#include <span>
#include <vector>

namespace earshot {

class RealFft;

enum class Window { kRootHann, kHann };

/// Frame n covers the `size` samples before sample (n + 1) · hop, with zeros before the start.
struct StftShape {
  int size = 512;  ///< Of the window and of the transform; even.
  int hop = 256;   ///< At most half of `size`.
  Window window = Window::kRootHann;

  /// The shape nearest to the given durations whose transform is fast.
  static StftShape near(int sample_rate_hz, double size_ms, double hop_ms, Window window = Window::kRootHann);

  [[nodiscard]] int bins() const { return size / 2 + 1; }
  /// The samples by which synthesis lags analysis.
  [[nodiscard]] int delay() const { return size - hop; }
};

/// One frame: the bins of the first channel, then those of the second, and so on. Not normalised.
using Spectrum = std::span<std::complex<float>>;

/// Cuts a stream into windowed frames and transforms them. It allocates only on construction.
class StftAnalyzer {
 public:
  StftAnalyzer(StftShape shape, int channels);
  StftAnalyzer(StftAnalyzer&&) noexcept;
  StftAnalyzer& operator=(StftAnalyzer&&) noexcept;
  ~StftAnalyzer();

  /// Takes any number of interleaved frames, and calls `on_frame(Spectrum)` after each hop.
  /// The callback may change the spectrum, which is valid until the next one.
  template <class OnFrame>
  void push(std::span<const float> interleaved, const OnFrame& on_frame) {
    while (!interleaved.empty()) {
      interleaved = interleaved.subspan(fill(interleaved));
      if (filled_ == shape_.hop) on_frame(transform());
    }
  }

  /// Ends the stream with the frames that synthesis needs to rebuild the last sample.
  template <class OnFrame>
  void finish(const OnFrame& on_frame) {
    for (int owed = filled_ + shape_.delay(); owed > 0; owed -= shape_.hop) on_frame(transform());
  }

 private:
  std::size_t fill(std::span<const float> interleaved);
  Spectrum transform();

  StftShape shape_;
  int channels_;
  int filled_ = 0;
  std::unique_ptr<RealFft> fft_;
  std::vector<float> window_;
  std::vector<float> history_;
  std::vector<std::complex<float>> spectrum_;
};

/// The exact inverse of `StftAnalyzer`, `StftShape::delay()` samples late.
class StftSynthesizer {
 public:
  StftSynthesizer(StftShape shape, int channels);
  StftSynthesizer(StftSynthesizer&&) noexcept;
  StftSynthesizer& operator=(StftSynthesizer&&) noexcept;
  ~StftSynthesizer();

  /// Adds a frame and returns the next hop of interleaved samples, valid until the next call.
  std::span<const float> push(std::span<const std::complex<float>> spectrum);

 private:
  StftShape shape_;
  int channels_;
  std::unique_ptr<RealFft> fft_;
  std::vector<float> window_;
  std::vector<float> overlap_;
  std::vector<float> output_;
};

}  // namespace earshot
