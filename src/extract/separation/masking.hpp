#pragma once

#include <optional>

#include "core/parallel/clips.hpp"
#include "extract/features.hpp"

namespace earshot::extract {

using StepMasks = Eigen::Array<std::complex<float>, 1, kStepFeatures>;
/// Gives none where the track is silent.
using MaskSource = std::function<std::optional<StepMasks>(std::size_t track, Eigen::Index step)>;

/// The steps whose masks the middle of a clip is made of.
Steps masked_steps(const Clip& clip, int rate_multiple);

/// The middle of a clip for each track, with each band of each frame scaled by its mask.
std::vector<std::vector<float>> apply_masks(const Clip& clip, int rate_multiple, std::size_t tracks,
                                            const MaskSource& masks_at);

}  // namespace earshot::extract
