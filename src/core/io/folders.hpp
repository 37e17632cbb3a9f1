#pragma once

#include <filesystem>
#include <vector>

namespace earshot {

/// All files under `folder` that are not hidden, in sorted order. Links are followed, except to a folder that
/// holds the link. A folder that is reached in several ways is searched once, by the way with the fewest
/// links.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder);

}  // namespace earshot
