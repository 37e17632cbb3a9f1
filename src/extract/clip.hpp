#pragma once

#include <span>
#include <vector>

#include "earshot/extract/extractor.hpp"

namespace earshot::extract {

/// How a long recording is cut into clips for a model, in samples at the working rate.
struct ClipLayout {
  int rate_multiple = 1;   ///< The working rate over `kRateHz`.
  std::size_t kept = 0;    ///< The middle of a clip, which goes into the result.
  std::size_t margin = 0;  ///< On each side: all that the middle depends on.
};

ClipLayout clip_layout(const Model& model, int sample_rate_hz);

/// Extracts `voice` from one clip of mono samples at the working rate.
std::vector<float> extract_clip(std::span<const float> clip, int rate_multiple, const Voice& voice);

}  // namespace earshot::extract
