#include "extract/separation/clip.hpp"

#include "extract/separation/masking.hpp"
#include "extract/separation/masks.hpp"

namespace earshot::extract {
namespace {

const WaveformNetwork<MaskBackend>* waveform_network(const Voice::Impl& voice) {
  return std::get_if<WaveformNetwork<MaskBackend>>(&voice.model.impl().networks->extractor);
}

/// Whether all that lies well above the telephone band stays 40 dB below the level.
bool is_narrow(const Matrix& features) {
  constexpr int kGuardBands = 8;
  constexpr float kEmptyFeature = 0.25F - kTypicalFeature;
  return std::all_of(features.rowwise().begin(), features.rowwise().end(), [&](const auto& step) {
    return step.tail(kBands - kTelephoneBands - kGuardBands).mean() < kEmptyFeature;
  });
}

}  // namespace

int rate_multiple_for(const Model::Impl& model, int sample_rate_hz) {
  return model.shape.front_end == FrontEnd::kStft ? (sample_rate_hz + kRateHz - 1) / kRateHz : 1;
}

ClipLayout clip_layout(const Model::Impl& model, int rate_multiple) {
  const ExtractorShape& shape = model.shape;
  const bool spectral = shape.front_end == FrontEnd::kStft;
  const std::size_t waveform_reach = shape.reach() * kFilterStride + kFilterLengths.back();
  // All three passes together reach further, but too faintly to leave a seam.
  const std::size_t reach = kFeatureReachSteps + (spectral ? std::max(shape.reach(), kRestReachSteps)
                                                           : waveform_reach / kStepSamples);
  const std::size_t margin = (reach / kRestSteps + 1) * kRestSteps * kStepSamples * rate_multiple;
  return {margin, margin * (spectral && rate_multiple <= 3 ? 12 : 3), margin};
}

std::vector<float> extract_clip(const Clip& clip, int rate_multiple, const Voice::Impl& voice, bool fast) {
  if (const auto* network = waveform_network(voice)) {
    const float level = std::sqrt(Eigen::ArrayXf(as_array(clip.samples)).square().mean());
    const Matrix result =
        (*network)(waveform_frames(clip.samples) / (level + 1e-9F), voice.whole.embedding).front() * level;
    return {result.data() + clip.lead, result.data() + clip.lead + clip.kept};
  }
  // Transforming the clip twice is cheaper than keeping all of its spectra.
  const Model::Impl& model = voice.model.impl();
  const bool refines = !fast && model.networks->refiner;
  const Analysis mixture = Analysis::of(clip.samples, rate_multiple, refines);
  const Matrix logits = clip_logits(clip.samples, mixture.features, {0, mixture.features.rows()}, voice);
  const Matrix rival_logits = refines ? rest_logits(model, mixture.features, logits) : Matrix();
  ComplexArray masks = plain_masks(logits);
  if (refines)
    refine(model, Patches(mixture, logits, rival_logits), masked_steps(clip, rate_multiple), masks);
  const auto masks_at = [&](std::size_t /*track*/, Eigen::Index step) {
    return std::optional<StepMasks>(masks.row(step));
  };
  return std::move(apply_masks(clip, rate_multiple, 1, masks_at).front());
}

Matrix clip_logits(std::span<const float> clip, const Matrix& features, Steps steps,
                   const Voice::Impl& voice) {
  if (waveform_network(voice) == nullptr)
    return voice_logits(voice.model.impl(), features.middleRows(steps.first, steps.count()),
                        is_narrow(features) ? *voice.narrow : voice.whole);
  std::vector<float> part(steps.count() * kStepSamples);
  const auto rest = clip.subspan(std::min<std::size_t>(steps.first * kStepSamples, clip.size()));
  std::copy_n(rest.begin(), std::min(rest.size(), part.size()), part.begin());
  const Matrix shares = (band_powers(extract_clip(whole_clip(part), 1, voice, true)).array() /
                         (band_powers(part).array() + 1e-20F))
                            .sqrt()
                            .min(0.9999F)
                            .max(1e-4F);
  const auto share = Eigen::Map<const Matrix>(shares.data(), steps.count(), kStepFeatures).array();
  return (share / (1 - share)).log();
}

}  // namespace earshot::extract
