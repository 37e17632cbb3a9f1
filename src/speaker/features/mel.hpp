#pragma once

#include <span>

#include "core/arrays.hpp"

// Log-mel filter banks of 16 kHz audio: a row for each frame of 25 ms, every 10 ms.

namespace earshot::speaker {

inline constexpr int kMelBands = 80;
inline constexpr int kMelHop = 160;

/// Whisper's, of the samples scaled to a fixed level. Frame n is centred on sample n · `kMelHop`.
Matrix whisper_log_mel(std::span<const float> samples);

/// Kaldi's, less each band's mean. Only whole frames count.
Matrix kaldi_log_mel(std::span<const float> samples);

}  // namespace earshot::speaker
