#include "core/text/text_file.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/text/text.hpp"
#include "earshot/core/files.hpp"

namespace earshot {
namespace {

std::string_view without_mark(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

}  // namespace

void refuse_encoding(std::string_view place) { fail(place, ": it is not UTF-8 text; save it as UTF-8"); }

std::string_view as_text(std::string_view bytes, std::string_view name) {
  if (bytes.find('\0') != std::string_view::npos) refuse_encoding(name);
  return without_mark(bytes);
}

std::string_view take_line(std::string_view& text) {
  const auto end = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char letter) { return letter == '\r' || letter == '\n'; }) -
      text.begin());
  const std::string_view line = trim(without_mark(text.substr(0, end)));
  text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  return line;
}

std::vector<TextLine> read_lines(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  std::string_view rest = as_text(bytes, path.string());
  std::vector<TextLine> lines;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (line.empty() || line.front() == '#' || line.front() == ';') continue;
    lines.push_back({std::string(line), path.string() + ":" + std::to_string(number)});
  }
  return lines;
}

}  // namespace earshot
