#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace earshot {

struct TextLine {
  std::string text;   ///< Without the white space around it.
  std::string place;  ///< "FILE:LINE", for messages.
};

/// The lines of a UTF-8 file that are neither blank nor comments, which start with `#` or `;`.
std::vector<TextLine> read_lines(const std::filesystem::path& path);

}  // namespace earshot
