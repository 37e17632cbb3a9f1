#pragma once

#include <optional>

#include "extract/survey.hpp"

namespace earshot::extract {

/// A speaker's number, from 0, for each cell. Without `speakers`, it finds how many there are.
std::vector<int> cluster_cells(const std::vector<Cell>& cells, std::optional<int> speakers);

}  // namespace earshot::extract
