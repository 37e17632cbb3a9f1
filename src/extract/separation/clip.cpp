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

Eigen::Index reach_steps(const Model::Impl& model) {
  const int reach = model.shape.reach();
  // All three passes together reach further, but too faintly to leave a seam.
  return model.shape.front_end == FrontEnd::kStft
             ? std::max(reach, kRestReachSteps)
             : (reach * kFilterStride + kFilterLengths.back()) / kStepSamples;
}

ClipLayout clip_layout(const Model::Impl& model, int rate_multiple) {
  const std::size_t reach = kFeatureReachSteps + reach_steps(model);
  const std::size_t margin = (reach / kRestSteps + 1) * kRestSteps * kStepSamples * rate_multiple;
  const bool spectral = model.shape.front_end == FrontEnd::kStft;
  return {margin, margin * (spectral && rate_multiple <= 3 ? 5 : 3), margin};
}

std::vector<float> padded_part(std::span<const float> samples, std::size_t first, std::size_t count) {
  std::vector<float> part(count);
  const auto rest = samples.subspan(std::min(first, samples.size()));
  std::copy_n(rest.begin(), std::min(rest.size(), count), part.begin());
  return part;
}

std::vector<float> first_pass(std::span<const float> samples, const Voice::Impl& voice) {
  if (const auto* network = waveform_network(voice)) {
    const float level = std::sqrt(Eigen::ArrayXf(as_array(samples)).square().mean());
    const Matrix result =
        (*network)(waveform_frames(samples) / (level + 1e-9F), voice.whole.embedding).front() * level;
    return {result.data(), result.data() + samples.size()};
  }
  const Matrix features = spectral_features(band_powers(samples));
  const ComplexArray masks = plain_masks(clip_logits(samples, features, {0, features.rows()}, voice));
  const auto masks_at = [&](std::size_t /*track*/, Eigen::Index step) {
    return std::optional<StepMasks>(masks.row(step));
  };
  return std::move(apply_masks({.samples = samples, .kept = samples.size()}, 1, 1, masks_at).front());
}

Matrix clip_logits(std::span<const float> clip, const Matrix& features, Steps steps,
                   const Voice::Impl& voice) {
  if (waveform_network(voice) == nullptr)
    return voice_logits(voice.model.impl(), features.middleRows(steps.first, steps.count()),
                        is_narrow(features) ? *voice.narrow : voice.whole);
  const std::vector<float> part = padded_part(clip, steps.first * kStepSamples, steps.count() * kStepSamples);
  const Matrix shares = (band_powers(first_pass(part, voice)).array() / (band_powers(part).array() + 1e-20F))
                            .sqrt()
                            .min(0.9999F)
                            .max(1e-4F);
  const auto share = Eigen::Map<const Matrix>(shares.data(), steps.count(), kStepFeatures).array();
  return (share / (1 - share)).log();
}

}  // namespace earshot::extract
