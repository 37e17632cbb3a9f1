#pragma once

#include "core/io/descriptor.hpp"

namespace earshot {

/// Throws if a WAV, RF64, W64, AIFF, CAF, AU or SPHERE file ends before the samples that its header declares.
/// libsndfile and FFmpeg both read what there is, and say nothing.
void check_declared_length(const Descriptor& file);

}  // namespace earshot
