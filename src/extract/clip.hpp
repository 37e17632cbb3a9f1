#pragma once

#include "core/arrays.hpp"
#include "earshot/extract/extractor.hpp"
#include "extract/clip_stream.hpp"

namespace earshot::extract {

ClipLayout clip_layout(const Model& model, int sample_rate_hz);

// These take one clip of mono samples at the working rate.

std::vector<float> extract_clip(std::span<const float> clip, int rate_multiple, const Voice& voice,
                                bool fast);

/// The logits of the voice's share of each band in some steps of a clip, in the layout of the clip's
/// `features`.
Matrix clip_logits(std::span<const float> clip, const Matrix& features, Eigen::Index first_step,
                   Eigen::Index steps, const Voice& voice);

/// Scales each band of each frame by its mask.
std::vector<float> apply_masks(std::span<const float> clip, int rate_multiple, const ComplexArray& masks);

}  // namespace earshot::extract
