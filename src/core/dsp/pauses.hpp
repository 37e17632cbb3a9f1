#pragma once

#include <span>
#include <vector>

namespace earshot {

/// Cuts the pauses in speech at 16 kHz down to 0.2 s. Nothing is left of audio that stays below −80 dBFS.
/// With `over_noise`, whatever stays within 6 dB of the noise floor is a pause too.
std::vector<float> without_pauses(std::span<const float> samples, bool over_noise = false);

}  // namespace earshot
