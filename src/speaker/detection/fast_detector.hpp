#pragma once

#include <cstdint>

#include "core/arrays.hpp"

namespace earshot::speaker {

/// The fast detector: Earshot's own voice activity detector (VAD), which also detects overlapped speech. For
/// each step of `spectral_features`: the probabilities of silence, of one talker and of overlap.
Matrix speaker_count_probabilities(const Matrix& features);

/// How many steps that looks each way.
int fast_detector_reach();

/// The decision from a row of those: 0, 1, or 2 for more.
std::uint8_t speaker_count_of(const Eigen::RowVector3f& probabilities);

}  // namespace earshot::speaker
