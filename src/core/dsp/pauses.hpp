#pragma once

#include <span>
#include <vector>

namespace earshot {

/// Cuts the pauses in speech at 16 kHz down to 0.2 s. Nothing is left of audio that stays below −80 dBFS.
std::vector<float> without_pauses(std::span<const float> samples);

}  // namespace earshot
