#include "common/names.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "earshot/core/audio_file.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;

fs::path without_extension(fs::path path) { return path.replace_extension(); }

}  // namespace

fs::path with_format_in_stem(const fs::path& path) {
  const std::string extension = path.extension();
  return without_extension(path).concat("-" + extension.substr(1) + extension);
}

std::vector<fs::path> with_distinct_stems(std::vector<fs::path> paths) {
  std::map<fs::path, std::set<fs::path>> of_stem;
  for (const fs::path& path : paths) of_stem[without_extension(path)].insert(path);
  for (fs::path& path : paths) {
    if (!has_audio_extension(path) || has_writable_extension(path) ||
        of_stem[without_extension(path)].size() == 1)
      continue;
    do {
      path = with_format_in_stem(path);
    } while (of_stem.contains(without_extension(path)));
  }
  return paths;
}

std::vector<std::string> recording_names(const std::vector<fs::path>& paths) {
  std::map<std::string, std::set<fs::path>> of_id;
  for (const fs::path& path : paths) of_id[to_rttm_field(path.stem().string())].insert(path);
  std::set<std::string> taken;
  for (const auto& [id, files] : of_id) {
    if (files.size() == 1) taken.insert(id);
  }
  std::map<fs::path, std::string> name_of;
  for (const auto& [id, files] : of_id) {
    for (const fs::path& path : files) {
      std::string& name = name_of[path] = path.stem();
      if (files.size() == 1) continue;
      std::string whole = without_extension(path);
      std::ranges::replace(whole, '/', '_');
      name = whole;
      for (int copy = 2; !taken.insert(to_rttm_field(name)).second; ++copy)
        name = whole + "-" + std::to_string(copy);
    }
  }
  std::vector<std::string> names;
  std::ranges::transform(paths, std::back_inserter(names),
                         [&](const fs::path& path) { return name_of.at(path); });
  return names;
}

}  // namespace earshot::apps
