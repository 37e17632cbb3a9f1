#include "extract/patches.hpp"

#include <algorithm>
#include <numbers>

namespace earshot::extract {
namespace {

using Bands = Eigen::Array<float, 1, kBands>;
using Bins = Eigen::Array<std::complex<float>, 1, kFineBands>;

constexpr float kMaxLogit = 12;
constexpr Eigen::Index kContextFrames = 48;

/// Synthesises sound from masked spectra, and analyses that. Frames overlap, so this gives the result a phase
/// of its own.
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

Bins phases_of(const Bins& bins) { return bins * (bins.abs2() + 1e-30F).rsqrt(); }

/// Undoes the turn of each bin's own frequency over a hop.
const Bins& steady_turns() {
  static const Bins turns = Bins::NullaryExpr([](Eigen::Index bin) {
    return std::complex<float>(
        std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(bin * kFraming.hop) / kFraming.size));
  });
  return turns;
}

}  // namespace

Analysis Analysis::of(std::span<const float> samples, int rate_multiple) {
  Analysis analysis;
  analysis.features = spectral_features(band_powers(samples, rate_multiple, &analysis.spectra));
  return analysis;
}

Analysis Analysis::part(Eigen::Index first_step, Eigen::Index steps) const {
  return {features.middleRows(first_step, steps),
          spectra.middleRows(first_step * kFramesPerStep, steps * kFramesPerStep)};
}

Patches::Patches(const Analysis& mixture, const Matrix& logits, const Matrix& rival_logits)
    : spectra_(mixture.spectra),
      features_(by_frame(mixture.features)),
      own_(by_frame(logits)),
      rival_(by_frame(rival_logits)),
      draft_(resynthesised(spectra_ * ((own_ - rival_).leftCols(kFineBands).array() / 2).logistic())),
      shares_(features_.rows(), 3) {
  for (Eigen::Index frame = 0; frame < shares_.rows(); ++frame) {
    const Bands weights = (features_.row(frame).array() + kTypicalFeature).square().square();
    shares_.row(frame) << weights.sum(), (weights * own_.row(frame).array().logistic()).sum(),
        (weights * rival_.row(frame).array().logistic()).sum();
  }
}

Matrix Patches::rows(Eigen::Index first_frame, Eigen::Index frames) const {
  Matrix patches(frames * kPatches, kPatchFeatures);
  for (Eigen::Index frame = first_frame; frame < first_frame + frames; ++frame) {
    auto rows = patches.middleRows<kPatches>((frame - first_frame) * kPatches);
    Eigen::Index column = 0;
    const auto put = [&](const Bands& bands) {
      rows.middleCols<kPatchBands>(column) =
          Eigen::Map<const Eigen::Matrix<float, kPatches, kPatchBands, Eigen::RowMajor>>(bands.data());
      column += kPatchBands;
    };
    const Bands own = own_.row(frame).array().min(kMaxLogit).max(-kMaxLogit);
    const Bands rival = rival_.row(frame).array().min(kMaxLogit).max(-kMaxLogit);
    const Bands share = ((own - rival) / 2).logistic();
    const Bands loudness = features_.row(frame).array() + kTypicalFeature;
    put((own - rival) / (2 * kLogitScale));
    put((own + rival) / (2 * kLogitScale));
    put(2 * share - 1);
    put(2 * loudness - 1);

    const auto put_complex = [&](const Bins& bins) {
      Bands part = Bands::Zero();
      part.head<kFineBands>() = bins.real();
      put(part * loudness);
      part.head<kFineBands>() = bins.imag();
      put(part * loudness);
    };
    // A steady sinusoid turns by its frequency from frame to frame, and alternates in sign from bin to bin.
    const Bins phases = phases_of(spectra_.row(frame));
    Bins below = Bins::Zero();
    below.tail<kFineBands - 1>() = phases.head<kFineBands - 1>();
    put_complex(phases * phases_of(spectra_.row(std::max<Eigen::Index>(frame - 1, 0))).conjugate() *
                steady_turns());
    put_complex(-phases * below.conjugate());
    const Bins draft = draft_.row(frame);
    put_complex(3 * (draft * phases.conjugate() *
                         (2 / (spectra_.row(frame).abs2().sqrt() + draft.abs2().sqrt() + 1e-15F)) -
                     share.head<kFineBands>()));

    for (const Eigen::Index reach : {Eigen::Index{0}, kContextFrames / 6, kContextFrames}) {
      const Eigen::Index from = std::max<Eigen::Index>(frame - reach, 0);
      const Eigen::RowVector3f sums =
          shares_.middleRows(from, std::min(frame + reach + 1, shares_.rows()) - from).colwise().sum();
      for (const float claimed : sums.tail<2>()) rows.col(column++).setConstant(2 * claimed / sums[0] - 1);
    }
    const auto height = Eigen::Array<float, kPatches, 1>::LinSpaced(0, 1);
    rows.col(column) = 2 * height - 1;
    rows.col(column + 1) = 2 / (1 + 16 * height) - 1;
  }
  return patches;
}

}  // namespace earshot::extract
