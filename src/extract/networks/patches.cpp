#include "extract/networks/patches.hpp"

#include <algorithm>
#include <cstring>
#include <numbers>

namespace earshot::extract {
namespace {

constexpr float kMaxLogit = 12;
constexpr Eigen::Index kContextFrames = 48;

/// Projects masked spectra onto consistent ones, by an inverse STFT and an STFT, as in a Griffin-Lim step.
/// The result has a phase other than the mixture's.
ComplexArray resynthesised(ComplexArray spectra) {
  StftSynthesizer synthesizer(kFraming, 1);
  StftAnalyzer analyzer(kFraming, 1);
  std::vector<std::complex<float>> bins(kFraming.bins());
  Eigen::Index done = -kFraming.delay() / kFraming.hop;
  for (Eigen::Index frame = 0; done < spectra.rows(); ++frame, ++done) {
    as_array(bins).setZero();
    if (frame < spectra.rows()) as_array(bins).head(kFineBands) = spectra.row(frame);
    analyzer.push(synthesizer.push(bins), [&](Spectrum spectrum) {
      if (done >= 0) spectra.row(done) = as_array(spectrum).head(kFineBands);
    });
  }
  return spectra;
}

/// A complex number whose arithmetic is vectorised, since it takes no care of infinities.
struct Phasor {
  float real;
  float imaginary;

  [[nodiscard]] float power() const { return real * real + imaginary * imaginary; }
  Phasor operator*(float factor) const { return {real * factor, imaginary * factor}; }
  /// Times the conjugate of `other`.
  [[nodiscard]] Phasor against(Phasor other) const {
    return {real * other.real + imaginary * other.imaginary, imaginary * other.real - real * other.imaginary};
  }
};

/// A frame's single bins, after one of zero.
class Bins {
 public:
  explicit Bins(const std::complex<float>* bins) {
    real_[0] = imaginary_[0] = 0;
    for (int bin = 0; bin < kFineBands; ++bin) {
      real_[bin + 1] = bins[bin].real();
      imaginary_[bin + 1] = bins[bin].imag();
    }
  }

  Phasor operator[](int bin) const { return {real_[bin + 1], imaginary_[bin + 1]}; }

  /// With lengths of 1.
  [[nodiscard]] Bins phases() const {
    Bins unit = *this;
    const Parts scale = (real_.square() + imaginary_.square() + 1e-30F).rsqrt();
    unit.real_ *= scale;
    unit.imaginary_ *= scale;
    return unit;
  }

 private:
  using Parts = Eigen::Array<float, 1, kFineBands + 1>;

  Parts real_;
  Parts imaginary_;
};

/// The turn of each bin's own frequency over a hop.
const Bins& steady_turns() {
  static const Bins turns(
      Eigen::ArrayXcf::NullaryExpr(
          kFineBands,
          [](Eigen::Index bin) {
            return std::complex<float>(std::polar(
                1.0, 2 * std::numbers::pi * static_cast<double>(bin * kFraming.hop) / kFraming.size));
          })
          .eval()
          .data());
  return turns;
}

}  // namespace

Analysis Analysis::of(std::span<const float> samples, int rate_multiple, bool with_spectra) {
  Analysis analysis;
  analysis.features =
      spectral_features(band_powers(samples, rate_multiple, with_spectra ? &analysis.spectra : nullptr));
  return analysis;
}

Patches::Patches(const Analysis& mixture, const Matrix& logits, const Matrix& interferer_logits,
                 Eigen::Index first_step)
    : own_(by_frame(logits)),
      interferer_(by_frame(interferer_logits)),
      features_(by_frame(mixture.features.middleRows(first_step, logits.rows()))),
      spectra_(&mixture.spectra(first_step * kFramesPerStep, 0), own_.rows(), kFineBands),
      draft_(own_.rows(), kFineBands),
      shares_(3, own_.rows() + 1) {
  shares_.col(0).setZero();
  for (Eigen::Index frame = 0; frame < own_.rows(); ++frame) {
    const float* own = own_.row(frame).data();
    const float* interferer = interferer_.row(frame).data();
    const float* features = features_.row(frame).data();
    const std::complex<float>* bins = spectra_.row(frame).data();
    std::complex<float>* draft = draft_.row(frame).data();
    for (int bin = 0; bin < kFineBands; ++bin)
      draft[bin] = bins[bin] * fast_logistic((own[bin] - interferer[bin]) / 2);
    float all = 0;
    float own_share = 0;
    float interferer_share = 0;
#pragma omp simd reduction(+ : all, own_share, interferer_share)
    for (int band = 0; band < kBands; ++band) {
      const float loudness = features[band] + kTypicalFeature;
      const float weight = loudness * loudness * loudness * loudness;
      all += weight;
      own_share += weight * fast_logistic(own[band]);
      interferer_share += weight * fast_logistic(interferer[band]);
    }
    shares_.col(frame + 1) = shares_.col(frame) + Eigen::Array3d(all, own_share, interferer_share);
  }
  draft_ = resynthesised(std::move(draft_));
}

void Patches::describe_bands(Eigen::Index frame, BandFeatures& bands) const {
  using Bands = Eigen::Array<float, 1, kBands>;
  const Bands own = own_.row(frame).array().min(kMaxLogit).max(-kMaxLogit);
  const Bands interferer = interferer_.row(frame).array().min(kMaxLogit).max(-kMaxLogit);
  const Bands loudness = features_.row(frame).array() + kTypicalFeature;
  Bands share;
  for (int band = 0; band < kBands; ++band) share[band] = fast_logistic((own[band] - interferer[band]) / 2);
  bands.row(0) = (own - interferer) * (0.5F / kLogitScale);
  bands.row(1) = (own + interferer) * (0.5F / kLogitScale);
  bands.row(2) = 2 * share - 1;
  bands.row(3) = 2 * loudness - 1;

  const Bins bins(spectra_.row(frame).data());
  const Bins phases = bins.phases();
  const Bins earlier = Bins(spectra_.row(std::max<Eigen::Index>(frame - 1, 0)).data()).phases();
  const Bins draft(draft_.row(frame).data());
  const Bins& steady = steady_turns();
  const auto put = [&](int row, const auto& phasor_of) {
#pragma omp simd
    for (int bin = 0; bin < kFineBands; ++bin) {
      bands(row, bin) = phasor_of(bin).real * loudness[bin];
      bands(row + 1, bin) = phasor_of(bin).imaginary * loudness[bin];
    }
  };
  // A steady sinusoid turns by its frequency from frame to frame, and alternates in sign from bin to bin.
  put(4, [&](int bin) { return phases[bin].against(earlier[bin]).against(steady[bin]); });
  put(6, [&](int bin) { return phases[bin].against(phases[bin - 1]) * -1; });
  put(8, [&](int bin) {
    const Phasor ratio = draft[bin].against(phases[bin]) *
                         (2 / (std::sqrt(bins[bin].power()) + std::sqrt(draft[bin].power()) + 1e-15F));
    return Phasor{ratio.real - share[bin], ratio.imaginary} * 3;
  });
}

Matrix Patches::rows(Eigen::Index first_frame, Eigen::Index frames) const {
  const Eigen::Array<float, kPatches, 1> heights = Eigen::Array<float, kPatches, 1>::LinSpaced(0, 1);
  Eigen::Matrix<float, 2, kPatches> places;
  places << (2 * heights - 1).matrix().transpose(), (2 / (1 + 16 * heights) - 1).matrix().transpose();
  Matrix patches(frames * kPatches, kPatchFeatures);
  BandFeatures bands = BandFeatures::Zero();
  float* to = patches.data();
  for (Eigen::Index frame = first_frame; frame < first_frame + frames; ++frame) {
    describe_bands(frame, bands);
    Eigen::Array<float, 2, 3> claims;
    for (Eigen::Index column = 0;
         const Eigen::Index reach : {Eigen::Index{0}, kContextFrames / 6, kContextFrames}) {
      const Eigen::Array3d sums = shares_.col(std::min(frame + reach + 1, own_.rows())) -
                                  shares_.col(std::max<Eigen::Index>(frame - reach, 0));
      claims.col(column++) = (2 * sums.tail<2>() / sums[0] - 1).cast<float>();
    }
    const auto put = [&](const float* from, std::size_t count) {
      std::memcpy(to, from, count * sizeof(float));
      to += count;
    };
    for (Eigen::Index patch = 0; patch < kPatches; ++patch) {
      for (int row = 0; row < kBandFeatures; ++row) put(&bands(row, patch * kPatchBands), kPatchBands);
      put(claims.data(), claims.size());
      put(&places(0, patch), 2);
    }
  }
  return patches;
}

}  // namespace earshot::extract
