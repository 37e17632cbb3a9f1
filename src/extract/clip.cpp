#include "extract/clip.hpp"

#include "core/trimmed_sink.hpp"
#include "extract/masks.hpp"

namespace earshot::extract {
namespace {

const WaveformNetwork<MaskBackend>* waveform_network(const Voice& voice) {
  return std::get_if<WaveformNetwork<MaskBackend>>(&voice.impl().model.impl().network);
}

/// Whether all that lies well above the telephone band stays 40 dB below the level.
bool is_narrow(const Matrix& features) {
  constexpr int kGuardBands = 8;
  constexpr float kEmptyFeature = 0.25F - kTypicalFeature;
  return features.rightCols(kBands - kTelephoneBands - kGuardBands).rowwise().mean().maxCoeff() <
         kEmptyFeature;
}

}  // namespace

ClipLayout clip_layout(const Model& model, int sample_rate_hz) {
  const ExtractorShape& shape = model.impl().shape;
  const bool spectral = shape.front_end == FrontEnd::kStft;
  // The STFT can work at any multiple of the network's rate, and so keeps the band above 8 kHz.
  const int rate_multiple = spectral ? (sample_rate_hz + kRateHz - 1) / kRateHz : 1;
  const std::size_t waveform_reach = shape.reach() * kFilterStride + kFilterLengths.back();
  // All three passes together reach further, but too faintly to leave a seam.
  const std::size_t reach = kFeatureReachSteps + (spectral ? std::max(shape.reach(), kRestReachSteps)
                                                           : waveform_reach / kStepSamples);
  const std::size_t margin = (reach / kRestSteps + 1) * kRestSteps * kStepSamples * rate_multiple;
  return {rate_multiple, margin * (spectral && rate_multiple <= 3 ? 12 : 3), margin};
}

std::vector<float> extract_clip(std::span<const float> clip, int rate_multiple, const Voice& voice,
                                bool fast) {
  if (const auto* network = waveform_network(voice)) {
    const float level = std::sqrt(as_array(clip).square().mean());
    const Matrix result =
        (*network)(waveform_frames(clip) / (level + 1e-9F), voice.impl().whole.embedding).front() * level;
    return {result.data(), result.data() + clip.size()};
  }
  // Transforming the clip twice is cheaper than keeping all of its spectra.
  const Model& model = voice.impl().model;
  const Analysis mixture = Analysis::of(clip, rate_multiple);
  const Matrix logits = clip_logits(clip, mixture.features, 0, mixture.features.rows(), voice);
  return apply_masks(
      clip, rate_multiple,
      fast || !model.impl().refiner
          ? plain_masks(logits)
          : refined_masks(model, mixture, logits, rest_logits(model, mixture.features, logits)));
}

Matrix clip_logits(std::span<const float> clip, const Matrix& features, Eigen::Index first_step,
                   Eigen::Index steps, const Voice& voice) {
  const Voice::Impl& known = voice.impl();
  if (waveform_network(voice) == nullptr)
    return voice_logits(known.model, features.middleRows(first_step, steps),
                        is_narrow(features) ? known.narrow : known.whole);
  std::vector<float> part(steps * kStepSamples);
  const auto rest = clip.subspan(std::min<std::size_t>(first_step * kStepSamples, clip.size()));
  std::copy_n(rest.begin(), std::min(rest.size(), part.size()), part.begin());
  const Matrix shares =
      (band_powers(extract_clip(part, 1, voice, true)).array() / (band_powers(part).array() + 1e-20F))
          .sqrt()
          .min(0.9999F)
          .max(1e-4F);
  const auto share = Eigen::Map<const Matrix>(shares.data(), steps, kStepFeatures).array();
  return (share / (1 - share)).log();
}

std::vector<float> apply_masks(std::span<const float> clip, int rate_multiple, const ComplexArray& masks) {
  const StftShape shape = stft_at(rate_multiple);
  std::vector<float> result;
  result.reserve(clip.size());
  TrimmedSink sink(append_to(result), shape.delay());
  sink.end_at(std::ssize(clip));
  StftSynthesizer synthesizer(shape, 1);
  Eigen::ArrayXcf gains(shape.bins());
  std::span<const std::complex<float>> rest = as_span(masks);
  const auto on_frame = [&](Spectrum spectrum) {
    spread_over_bins(rest.first(kBands), gains);
    rest = rest.subspan(kBands);
    // Written out, since Eigen's complex product rounds by the address, and so by the thread.
    for (Eigen::Index bin = 0; bin < gains.size(); ++bin)
      spectrum[bin] = spectrum[bin] * gains[bin].real() +
                      std::complex(-spectrum[bin].imag(), spectrum[bin].real()) * gains[bin].imag();
    sink(synthesizer.push(spectrum));
  };
  StftAnalyzer analyzer(shape, 1);
  analyzer.push(without_offset(clip), on_frame);
  analyzer.finish(on_frame);
  return result;
}

}  // namespace earshot::extract
