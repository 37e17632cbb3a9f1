#include "earshot/core/stft.hpp"

#include <algorithm>
#include <cmath>

#include "core/arrays.hpp"
#include "core/check.hpp"
#include "core/dsp/channels.hpp"
#include "core/dsp/fft.hpp"
#include "core/dsp/window.hpp"
#include "earshot/core/audio.hpp"

namespace earshot {
namespace {

StftShape checked(StftShape shape, int channels) {
  in_range("the number of channels", channels, 1, kMaxChannels);
  if (in_range("the STFT size", shape.size, 2, 1 << 20) % 2 != 0)
    fail("the STFT size ", shape.size, " is odd");
  in_range("the STFT hop", shape.hop, 1, shape.size / 2);
  return shape;
}

/// The least-squares dual of the analysis window, which inverts it at any hop.
std::vector<float> synthesis_window(const StftShape& shape) {
  std::vector<float> window = analysis_window(shape);
  for (int phase = 0; phase < shape.hop; ++phase) {
    float energy = 0;
    for (int i = phase; i < shape.size; i += shape.hop) energy += window[i] * window[i];
    for (int i = phase; i < shape.size; i += shape.hop) window[i] /= energy * static_cast<float>(shape.size);
  }
  return window;
}

/// Drops the first `hop` samples, and ends with as many zeros.
void advance(std::span<float> samples, int hop) {
  std::fill(std::copy(samples.begin() + hop, samples.end(), samples.begin()), samples.end(), 0.F);
}

template <class Element>
std::span<Element> part(std::span<Element> whole, std::size_t index, std::size_t size) {
  return whole.subspan(index * size, size);
}

}  // namespace

StftShape StftShape::near(int sample_rate_hz, double size_ms, double hop_ms, Window window) {
  const int size = fast_fft_size(static_cast<int>(std::lround(sample_rate_hz * size_ms / 1000)));
  return {size, std::clamp(static_cast<int>(std::lround(sample_rate_hz * hop_ms / 1000)), 1, size / 2),
          window};
}

StftAnalyzer::StftAnalyzer(StftShape shape, int channels)
    : shape_(checked(shape, channels)),
      channels_(channels),
      fft_(std::make_unique<RealFft>(shape.size)),
      window_(analysis_window(shape)),
      history_(static_cast<std::size_t>(channels) * shape.size),
      spectrum_(static_cast<std::size_t>(channels) * shape.bins()) {}

StftAnalyzer::StftAnalyzer(StftAnalyzer&&) noexcept = default;
StftAnalyzer& StftAnalyzer::operator=(StftAnalyzer&&) noexcept = default;
StftAnalyzer::~StftAnalyzer() = default;

std::size_t StftAnalyzer::fill(std::span<const float> interleaved) {
  const std::size_t frames =
      std::min<std::size_t>(whole_frames(interleaved, channels_), shape_.hop - filled_);
  for (int channel = 0; channel < channels_; ++channel) {
    float* next = &part<float>(history_, channel, shape_.size)[shape_.delay() + filled_];
    with_channel_count(channels_, [&](auto count) {
      for (std::size_t i = 0; i < frames; ++i) next[i] = interleaved[i * count + channel];
    });
  }
  filled_ += static_cast<int>(frames);
  return frames * channels_;
}

Spectrum StftAnalyzer::transform() {
  for (int channel = 0; channel < channels_; ++channel) {
    const std::span<float> history = part<float>(history_, channel, shape_.size);
    as_array(fft_->samples()) = as_array(history) * as_array(window_);
    fft_->forward();
    as_array(part(Spectrum(spectrum_), channel, shape_.bins())) = as_array(fft_->bins());
    advance(history, shape_.hop);
  }
  filled_ = 0;
  return spectrum_;
}

StftSynthesizer::StftSynthesizer(StftShape shape, int channels)
    : shape_(checked(shape, channels)),
      channels_(channels),
      fft_(std::make_unique<RealFft>(shape.size)),
      window_(synthesis_window(shape)),
      overlap_(static_cast<std::size_t>(channels) * shape.size),
      output_(static_cast<std::size_t>(channels) * shape.hop) {}

StftSynthesizer::StftSynthesizer(StftSynthesizer&&) noexcept = default;
StftSynthesizer& StftSynthesizer::operator=(StftSynthesizer&&) noexcept = default;
StftSynthesizer::~StftSynthesizer() = default;

std::span<const float> StftSynthesizer::push(std::span<const std::complex<float>> spectrum) {
  if (std::ssize(spectrum) != std::int64_t{channels_} * shape_.bins()) {
    fail("a spectrum has ", spectrum.size(), " bins; it must have ", channels_ * shape_.bins());
  }
  for (int channel = 0; channel < channels_; ++channel) {
    const std::span<float> overlap = part<float>(overlap_, channel, shape_.size);
    as_array(fft_->bins()) = as_array(part(spectrum, channel, shape_.bins()));
    fft_->inverse();
    const std::span<const float> frame = fft_->samples();
    for (std::size_t i = 0; i < overlap.size(); ++i) overlap[i] += frame[i] * window_[i];
    with_channel_count(channels_, [&](auto count) {
      for (int i = 0; i < shape_.hop; ++i) output_[i * count + channel] = overlap[i];
    });
    advance(overlap, shape_.hop);
  }
  return output_;
}

}  // namespace earshot
