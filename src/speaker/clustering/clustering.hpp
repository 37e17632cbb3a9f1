#pragma once

#include <optional>

#include "speaker/embedding/survey.hpp"

namespace earshot::speaker {

inline constexpr int kMaxSpeakersFound = 12;

/// Chance in the mean embedding of little speech makes it seem less like any other than it is. This undoes
/// that.
float similarity_without_chance(float cosine, float first_s, float second_s);

/// A speaker's number, from 0, for each cell. Without `speakers`, it finds how many there are.
std::vector<int> cluster_cells(const std::vector<Cell>& cells, std::optional<int> speakers);

}  // namespace earshot::speaker
