#include "core/io/folders.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "core/check.hpp"
#include "earshot/core/audio_file.hpp"

namespace earshot {
namespace {

namespace fs = std::filesystem;

bool holds(const fs::path& folder, const fs::path& path) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::vector<fs::path> search(const fs::path& root) {
  std::vector<fs::path> files;
  std::set<fs::path> searched;
  const fs::path real_root = fs::canonical(root);
  for (std::deque<fs::path> waiting{root}; !waiting.empty();) {
    const fs::path folder = std::move(waiting.front());
    waiting.pop_front();
    const fs::path real = fs::canonical(folder);
    if (!searched.insert(real).second) continue;
    for (const fs::directory_entry& entry :
         std::set<fs::directory_entry>(fs::directory_iterator(folder), {})) {
      if (entry.path().filename().string().starts_with('.')) continue;
      if (std::error_code unknown; !entry.is_directory(unknown)) {
        files.push_back(entry);
      } else if (!entry.is_symlink()) {
        waiting.push_front(entry);
      } else if (const fs::path target = fs::canonical(entry);
                 !holds(target, real) && !holds(target, real_root)) {
        waiting.push_back(entry);
      }
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<fs::path> files_under(const fs::path& folder) {
  try {
    return search(folder);
  } catch (const fs::filesystem_error& error) {
    fail((error.path1().empty() ? folder : error.path1()).string(),
         ": cannot search it: ", error.code().message());
  }
}

std::vector<fs::path> audio_files_under(const fs::path& folder) {
  std::vector<fs::path> files = files_under(folder);
  std::erase_if(files, [](const fs::path& file) { return !has_audio_extension(file); });
  return files;
}

}  // namespace earshot
