#pragma once

#include "core/parallel/clips.hpp"
#include "extract/model.hpp"

// These take one clip of mono samples at the working rate, which is `rate_multiple` times `kRateHz`.

namespace earshot::extract {

/// The STFT can work at any multiple of the network's rate, and so keeps the band above 8 kHz.
int rate_multiple_for(const Model::Impl& model, int sample_rate_hz);

/// For `extract_clip`.
ClipLayout clip_layout(const Model::Impl& model, int rate_multiple);

inline Clip whole_clip(std::span<const float> samples) {
  return {.samples = samples, .kept = samples.size()};
}

/// The voice in the clip's middle.
std::vector<float> extract_clip(const Clip& clip, int rate_multiple, const Voice::Impl& voice, bool fast);

/// The logits of the voice's share of each band in some steps of a clip, in the layout of the clip's
/// `features`.
Matrix clip_logits(std::span<const float> clip, const Matrix& features, Steps steps,
                   const Voice::Impl& voice);

}  // namespace earshot::extract
