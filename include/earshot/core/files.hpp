#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace earshot {

/// A file that appears whole or not at all: it is written under a hidden name, then renamed.
/// The path "-" is standard output. It, devices and named pipes are written directly.
class PendingFile {
 public:
  /// Creates the missing folders.
  explicit PendingFile(std::filesystem::path path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  /// Removes what was written, unless it was committed.
  ~PendingFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// Whether what is written reaches its reader at once, and cannot be amended.
  [[nodiscard]] bool is_stream() const { return hidden_path_.empty(); }
  void write(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path hidden_path_;
  int descriptor_ = -1;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace earshot
