#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace earshot {

struct TextLine {
  std::string text;   ///< Without the white space around it.
  std::string place;  ///< "FILE:LINE", for messages.
};

/// Throws a message that starts with `place` and asks for UTF-8.
[[noreturn]] void refuse_encoding(std::string_view place);

/// A file's bytes without a byte-order mark. Throws if they are UTF-16, or no text at all.
std::string_view as_text(std::string_view bytes, std::string_view name);

/// Removes the first line of `text`, however it ends, and returns it without the white space around it.
std::string_view take_line(std::string_view& text);

/// The lines of a UTF-8 file that are neither blank nor comments, which start with `#` or `;`.
std::vector<TextLine> read_lines(const std::filesystem::path& path);

}  // namespace earshot
