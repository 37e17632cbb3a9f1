#pragma once

#include <unistd.h>

#include <cstdlib>

#include "core/io/file_errors.hpp"

namespace earshot {

/// A name in a temporary folder that only this user can enter, and that goes when this does.
class ScratchFile {
 public:
  explicit ScratchFile(const std::string& extension = "") {
    std::string folder = std::filesystem::temp_directory_path() / "earshot-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) fail(folder, ": cannot make it: ", system_reason());
    path_ = std::filesystem::path(folder) / ("scratch" + extension);
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove_all(path_.parent_path(), ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace earshot
