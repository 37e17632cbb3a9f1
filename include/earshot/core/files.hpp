#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace earshot {

/// Who may read a new file: whoever the umask allows, or only its owner.
enum class Access : std::uint8_t { kUsual, kPrivate };

/// A file that appears whole or not at all: it is written under a hidden name, then renamed.
/// The path "-" is standard output. It, devices and named pipes are written directly.
class PendingFile {
 public:
  /// Creates the missing folders. A file that replaces another takes its permissions instead of `access`.
  explicit PendingFile(std::filesystem::path path, Access access = Access::kUsual);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  /// Removes what was written, unless it was committed.
  ~PendingFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// Empty for a stream.
  [[nodiscard]] const std::filesystem::path& hidden_path() const { return hidden_path_; }
  /// Whether what is written reaches its reader at once, and cannot be amended.
  [[nodiscard]] bool is_stream() const { return hidden_path_.empty(); }
  void write(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path hidden_path_;
  int descriptor_ = -1;
  std::filesystem::perms kept_permissions_ = std::filesystem::perms::unknown;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes, Access access = Access::kUsual);

}  // namespace earshot
