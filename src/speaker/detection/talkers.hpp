#pragma once

#include <cstdint>

#include "core/arrays.hpp"

namespace earshot::speaker {

/// The fast detector, Earshot's own. For each step of `spectral_features`: the probabilities of silence, of
/// one talker and of overlap.
Matrix talker_probabilities(const Matrix& features);

/// How many steps that looks each way.
int talkers_reach();

/// The decision from a row of those: 0, 1, or 2 for more.
std::uint8_t count_talkers(const Eigen::RowVector3f& probabilities);

}  // namespace earshot::speaker
