#include "speaker/features/mel.hpp"

#include <algorithm>
#include <numbers>

#include "core/dsp/fft.hpp"
#include "speaker/features/band_features.hpp"

namespace earshot::speaker {
namespace {

constexpr int kFrame = 400;

/// Triangular filters on a power spectrum.
class FilterBank {
 public:
  /// `weight(band, hz)` is 0 or less outside the band.
  template <class Weight>
  FilterBank(int fft_size, const Weight& weight) : fft_size_(fft_size) {
    for (int band = 0; band < kMelBands; ++band) {
      for (int bin = 0; bin <= fft_size / 2; ++bin) {
        const auto value = static_cast<float>(weight(band, static_cast<double>(bin) * kRateHz / fft_size));
        if (value > 0) entries_.push_back({band, bin, value});
      }
    }
  }

  /// The natural logarithm of each band's power, from `floor` up. `cut(frame, samples)` fills a windowed
  /// frame.
  template <class Cut>
  [[nodiscard]] Matrix log_powers(Eigen::Index frames, float floor, const Cut& cut) const {
    RealFft fft(fft_size_);
    Matrix by_bin(fft_size_ / 2 + 1, frames);
    for (Eigen::Index frame = 0; frame < frames; ++frame) {
      cut(frame, as_array(fft.samples().first(kFrame)));
      fft.forward();
      by_bin.col(frame) = as_array(fft.bins()).abs2();
    }
    Matrix by_band = Matrix::Zero(kMelBands, frames);
    for (const Entry& entry : entries_) by_band.row(entry.band) += entry.weight * by_bin.row(entry.bin);
    for (float& power : as_span(by_band)) power = fast_log(power > floor ? power : floor);
    return by_band.transpose();
  }

 private:
  struct Entry {
    int band;
    int bin;
    float weight;
  };

  int fft_size_;
  std::vector<Entry> entries_;
};

/// Slaney's scale, linear up to 1 kHz, with filters of equal area.
double slaney_weight(int band, double hz) {
  const double log_step = std::log(6.4) / 27;
  const auto edge_hz = [&](int edge) {
    const double mel = (15 + std::log(kRateHz / 2000.0) / log_step) * edge / (kMelBands + 1);
    return mel < 15 ? mel * 200 / 3 : 1000 * std::exp((mel - 15) * log_step);
  };
  const double low = edge_hz(band);
  const double peak = edge_hz(band + 1);
  const double high = edge_hz(band + 2);
  return std::min((hz - low) / (peak - low), (high - hz) / (high - peak)) * 2 / (high - low);
}

/// HTK's scale from 20 Hz up, with filters that peak at 1.
double htk_weight(int band, double hz) {
  const auto mel = [](double frequency_hz) {
    return std::log1p(frequency_hz / 700) - std::log1p(20.0 / 700);
  };
  return 1 - std::abs(mel(hz) / mel(kRateHz / 2.0) * (kMelBands + 1) - (band + 1));
}

Eigen::ArrayXf hann(int period) {
  return (Eigen::ArrayXf::LinSpaced(kFrame, 0, kFrame - 1) *
          (std::numbers::pi_v<float> / static_cast<float>(period)))
      .sin()
      .square();
}

Eigen::ArrayXf at_speech_level(std::span<const float> samples) {
  constexpr float kRms = 0.05F;
  Eigen::ArrayXf levelled = as_array(samples);
  levelled -= levelled.mean();
  return levelled * (kRms / std::sqrt(levelled.square().mean() + 1e-20F));
}

}  // namespace

Matrix whisper_log_mel(std::span<const float> samples) {
  constexpr float kDecade = std::numbers::ln10_v<float>;
  static const FilterBank bank(kFrame, slaney_weight);
  static const Eigen::ArrayXf window = hann(kFrame);
  Eigen::ArrayXf padded = Eigen::ArrayXf::Zero(std::ssize(samples) + kFrame);
  padded.segment(kFrame / 2, std::ssize(samples)) = at_speech_level(samples);
  const Matrix logs = bank.log_powers(
      std::ssize(samples) / kMelHop, 1e-10F,
      [&](Eigen::Index frame, auto cut) { cut = padded.segment<kFrame>(frame * kMelHop) * window; });
  return logs.array().max(logs.maxCoeff() - 8 * kDecade) / (4 * kDecade) + 1;
}

Matrix kaldi_log_mel(std::span<const float> samples) {
  constexpr float kPreEmphasis = 0.97F;
  static const FilterBank bank(512, htk_weight);
  static const Eigen::ArrayXf povey = hann(kFrame - 1).pow(0.85F);
  const Eigen::ArrayXf levelled = at_speech_level(samples);
  const Matrix logs =
      bank.log_powers((levelled.size() - kFrame) / kMelHop + 1, std::numeric_limits<float>::epsilon(),
                      [&](Eigen::Index frame, auto cut) {
                        const auto now = levelled.segment<kFrame>(frame * kMelHop);
                        cut = now - (1 - kPreEmphasis) * now.mean();
                        cut.tail(kFrame - 1) -= kPreEmphasis * now.head<kFrame - 1>();
                        cut *= povey;
                      });
  return logs.rowwise() - logs.colwise().mean();
}

}  // namespace earshot::speaker
