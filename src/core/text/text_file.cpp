#include "core/text/text_file.hpp"

#include "core/check.hpp"
#include "core/text/text.hpp"
#include "earshot/core/files.hpp"

namespace earshot {

std::vector<TextLine> read_lines(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  if (bytes.find('\0') != std::string::npos) fail(path.string(), ": it is not UTF-8 text; save it as UTF-8");
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view rest = bytes;
  std::vector<TextLine> lines;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    const std::string_view line = trim(rest.substr(0, end));
    rest.remove_prefix(std::min(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1), rest.size()));
    if (line.empty() || line.front() == '#' || line.front() == ';') continue;
    lines.push_back({std::string(line), path.string() + ":" + std::to_string(number)});
  }
  return lines;
}

}  // namespace earshot
