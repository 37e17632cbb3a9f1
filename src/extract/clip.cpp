#include "extract/clip.hpp"

#include "core/trimmed_sink.hpp"
#include "extract/model.hpp"

namespace earshot::extract {
namespace {

const WaveformNetwork<nn::EigenBackend>* waveform_network(const Voice& voice) {
  return std::get_if<WaveformNetwork<nn::EigenBackend>>(&voice.impl().model.impl().network);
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
  const std::size_t margin_steps =
      kFeatureReachSteps + (spectral ? shape.reach() : waveform_reach / kStepSamples);
  const std::size_t margin = margin_steps * kStepSamples * rate_multiple;
  return {rate_multiple, margin * (spectral && rate_multiple <= 3 ? 16 : 4), margin};
}

std::vector<float> extract_clip(std::span<const float> clip, int rate_multiple, const Voice& voice) {
  if (const auto* network = waveform_network(voice)) {
    const float level = std::sqrt(as_array(clip).square().mean());
    const Matrix result =
        (*network)(waveform_frames(clip) / (level + 1e-9F), voice.impl().whole.embedding).front() * level;
    return {result.data(), result.data() + clip.size()};
  }
  // Transforming the clip twice is cheaper than keeping its spectra.
  const Matrix features = spectral_features(band_powers(clip, rate_multiple));
  return apply_masks(clip, rate_multiple, voice_masks(clip, features, 0, features.rows(), voice));
}

Matrix voice_masks(std::span<const float> clip, const Matrix& features, Eigen::Index first_step,
                   Eigen::Index steps, const Voice& voice) {
  const Voice::Impl& known = voice.impl();
  if (waveform_network(voice) == nullptr) {
    const Matrix part = features.middleRows(first_step, steps);
    const Voice::Impl::Cues& cues = is_narrow(features) ? known.narrow : known.whole;
    return std::get<0>(known.model.impl().network)(part, enrolment_cue(part, cues.reference), cues.embedding)
        .target;
  }
  std::vector<float> part(steps * kStepSamples);
  const auto rest = clip.subspan(std::min<std::size_t>(first_step * kStepSamples, clip.size()));
  std::copy_n(rest.begin(), std::min(rest.size(), part.size()), part.begin());
  const Matrix share =
      (band_powers(extract_clip(part, 1, voice)).array() / (band_powers(part).array() + 1e-20F))
          .sqrt()
          .min(1.F);
  return Eigen::Map<const Matrix>(share.data(), steps, kStepFeatures);
}

std::vector<float> apply_masks(std::span<const float> clip, int rate_multiple, const Matrix& masks) {
  const StftShape shape = stft_at(rate_multiple);
  std::vector<float> result;
  result.reserve(clip.size());
  TrimmedSink sink(append_to(result), shape.delay());
  sink.end_at(std::ssize(clip));
  StftSynthesizer synthesizer(shape, 1);
  Eigen::ArrayXf gains(shape.bins());
  std::span<const float> rest = as_span(masks);
  const auto on_frame = [&](Spectrum spectrum) {
    spread_over_bins(rest.first(kBands), gains);
    rest = rest.subspan(kBands);
    for (Eigen::Index bin = 0; bin < gains.size(); ++bin) spectrum[bin] *= gains[bin];
    sink(synthesizer.push(spectrum));
  };
  StftAnalyzer analyzer(shape, 1);
  analyzer.push(without_offset(clip), on_frame);
  analyzer.finish(on_frame);
  return result;
}

}  // namespace earshot::extract
