#pragma once

#include "extract/separation/target_masks.hpp"

namespace earshot::extract {

/// What the extractor's passes make of the middle of a clip at 16 kHz, with all of it kept.
inline std::vector<float> unverified(const Clip& clip, const Voice& voice, bool fast = false) {
  const TargetMasks masks(clip, 1, std::array{Decision::kKeep}, voice.impl(), fast);
  const auto masks_at = [&](std::size_t /*track*/, Eigen::Index step) { return masks.masks_at(step, {}); };
  return apply_masks(clip, 1, 1, masks_at).front();
}

inline std::vector<float> unverified(const Audio& audio, const Voice& voice, bool fast = false) {
  return unverified(Clip{.samples = audio.samples, .kept = audio.samples.size()}, voice, fast);
}

}  // namespace earshot::extract
