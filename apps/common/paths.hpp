#pragma once

#include <filesystem>

// These never throw: opening the file names what is wrong with a path.

namespace earshot::apps {

inline bool is_folder(const std::filesystem::path& path) {
  std::error_code no;
  return std::filesystem::is_directory(path, no);
}

inline bool is_there(const std::filesystem::path& path) {
  std::error_code no;
  return std::filesystem::exists(path, no);
}

/// One spelling for each file, through links too.
inline std::filesystem::path identity(const std::filesystem::path& path) {
  std::error_code unknown;
  const std::filesystem::path resolved =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path), unknown);
  return unknown ? path : resolved;
}

}  // namespace earshot::apps
