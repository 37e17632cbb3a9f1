#include "earshot/core/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <random>
#include <utility>

#include "core/io/descriptor.hpp"
#include "core/io/file_errors.hpp"

namespace earshot {

namespace fs = std::filesystem;

namespace {

/// Gives a file the owner, group and access list of the one that it replaces, and returns the permissions
/// that go with them. A group that cannot be kept gets none.
fs::perms inherit_access(int descriptor, const fs::path& replaced, const struct stat& status) {
  const bool keeps_group = fchown(descriptor, status.st_uid, status.st_gid) == 0 ||
                           fchown(descriptor, static_cast<uid_t>(-1), status.st_gid) == 0;
  constexpr const char* kAccessList = "system.posix_acl_access";
  std::vector<char> list(1 << 16);
  const ssize_t size = keeps_group ? getxattr(replaced.c_str(), kAccessList, list.data(), list.size()) : 0;
  if (size <= 0 || fsetxattr(descriptor, kAccessList, list.data(), size, 0) != 0)
    fremovexattr(descriptor, kAccessList);
  return static_cast<fs::perms>(status.st_mode & (keeps_group ? 0777U : 0707U));
}

}  // namespace

PendingFile::PendingFile(fs::path path, Access access) : path_(std::move(path)) {
  std::error_code ignored;  // open() reports what is wrong with the path
  if (path_ == "-") {
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (fs::is_other(fs::status(path_, ignored))) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (fs::is_symlink(path_, ignored)) path_ = fs::weakly_canonical(path_, ignored);
    fs::create_directories(path_.parent_path(), ignored);
    hidden_path_ = path_.parent_path() / (".earshot-" + std::to_string(std::random_device()()) + ".part");
    struct stat replaced{};
    const bool replaces = stat(path_.c_str(), &replaced) == 0;
    descriptor_ = open(hidden_path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                       replaces || access == Access::kPrivate ? 0600 : 0666);
    if (descriptor_ >= 0 && replaces) kept_permissions_ = inherit_access(descriptor_, path_, replaced);
  }
  if (descriptor_ < 0) fail(path_.string(), ": cannot write it: ", system_reason());
}

PendingFile::~PendingFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!hidden_path_.empty()) unlink(hidden_path_.c_str());
}

void PendingFile::write(std::string_view bytes) {
  if (!write_all(descriptor_, bytes)) fail(path_.string(), ": cannot write it: ", system_reason());
}

void PendingFile::commit() {
  // A file system that has no permissions refuses this.
  if (kept_permissions_ != fs::perms::unknown) fchmod(descriptor_, static_cast<mode_t>(kept_permissions_));
  if (close(std::exchange(descriptor_, -1)) != 0 ||
      (!is_stream() && std::rename(hidden_path_.c_str(), path_.c_str()) != 0)) {
    fail(path_.string(), ": cannot write it: ", system_reason());
  }
  hidden_path_.clear();
}

std::string read_file(const fs::path& path) {
  constexpr std::size_t kMaxBytes = std::size_t{1} << 30U;
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail(path.string(), ": cannot read it: ", system_reason());
  std::string bytes;
  std::vector<char> block(1 << 16);
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    if (bytes.append(block.data(), count).size() > kMaxBytes) fail(path.string(), ": it is larger than 1 GB");
  }
  if (std::ferror(file.get()) != 0) fail(path.string(), ": cannot read it: ", system_reason());
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes, Access access) {
  PendingFile file(path, access);
  file.write(bytes);
  file.commit();
}

}  // namespace earshot
