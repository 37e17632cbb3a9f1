#pragma once

#include <cstdint>
#include <vector>

#include "core/arrays.hpp"

namespace earshot::speaker {

/// How many people talk in each step of `spectral_features`: 0, 1, or 2 for more.
std::vector<std::uint8_t> count_talkers(const Matrix& features);

/// How many steps that looks each way.
int talkers_reach();

}  // namespace earshot::speaker
