#include "diarize/features/bin_analyzer.hpp"

#include <algorithm>

#include "core/dsp/channels.hpp"
#include "core/dsp/fft.hpp"
#include "core/dsp/window.hpp"
#include "core/simd/kernels.hpp"

namespace earshot::diarize {
namespace {

constexpr double kFrameMs = 64;
constexpr double kLowestHz = 250;
constexpr double kHighestHz = 7000;
/// The spacing of the bins in use. Closer ones are strongly correlated under a Hann window.
constexpr int kSpacingHz = 50;

/// Time aliasing: sums the windowed frame's pieces of the length of `folded`. That keeps the spectrum at the
/// shorter transform's bins.
void fold(std::span<const float> frame, std::span<const float> window, std::span<float> folded) {
  for (std::size_t i = 0; i < folded.size(); ++i) folded[i] = frame[i] * window[i];
  for (std::size_t start = folded.size(); start < frame.size(); start += folded.size()) {
    const std::size_t count = std::min(folded.size(), frame.size() - start);
    for (std::size_t i = 0; i < count; ++i) folded[i] += frame[start + i] * window[start + i];
  }
}

}  // namespace

StftShape stft_for(int sample_rate_hz) {
  return StftShape::near(sample_rate_hz, kFrameMs, kFrameMs / 2, Window::kHann);
}

double hop_s_for(int sample_rate_hz) {
  return static_cast<double>(stft_for(sample_rate_hz).hop) / sample_rate_hz;
}

Bins Bins::informative(int sample_rate_hz) {
  const int size = fast_fft_size(sample_rate_hz / kSpacingHz);
  const double bin_hz = static_cast<double>(sample_rate_hz) / size;
  const auto first = static_cast<int>(kLowestHz / bin_hz);
  const auto end = static_cast<int>(std::min(kHighestHz, 0.47 * sample_rate_hz) / bin_hz);
  return {size, first, (end - first) / kGroup * kGroup};
}

Eigen::ArrayXf Bins::frequencies_hz(int sample_rate_hz) const {
  return Eigen::ArrayXi::LinSpaced(count, first, first + count - 1).cast<float>() *
         (static_cast<float>(sample_rate_hz) / static_cast<float>(transform_size));
}

BinAnalyzer::BinAnalyzer(StftShape shape, int channels, std::vector<int> microphone_channels, Bins bins)
    : microphone_channels_(std::move(microphone_channels)), bins_(bins) {
  for (const float weight : analysis_window(shape)) window_.insert(window_.end(), channels, weight);
}

std::vector<Features> BinAnalyzer::operator()(const Frames& frames, std::int64_t stride) const {
  RealFft fft(bins_.transform_size);
  const std::span<float> samples = fft.samples();
  const std::span<const std::complex<float>> bins = fft.bins().subspan(bins_.first, bins_.count);
  Eigen::ArrayXf folded(samples.size() * frames.channels);
  std::vector<Features> observed;
  for (std::int64_t frame = (frames.first + stride - 1) / stride * stride; frame < frames.end();
       frame += stride) {
    fold(frames[frame], window_, as_span(folded));
    Features& vectors = observed.emplace_back(2 * microphones(), bins_.count);
    for (Eigen::Index microphone = 0; microphone < microphones(); ++microphone) {
      with_channel_count(static_cast<int>(frames.channels),
                         [samples, from = &folded[microphone_channels_[microphone]]](auto count) {
                           for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = from[i * count];
                         });
      fft.forward();
      float* real = &vectors(microphone, 0);
      float* imaginary = &vectors(microphones() + microphone, 0);
      for (std::size_t bin = 0; bin < bins.size(); ++bin) {
        real[bin] = bins[bin].real();
        imaginary[bin] = bins[bin].imag();
      }
    }
  }
  return observed;
}

}  // namespace earshot::diarize
