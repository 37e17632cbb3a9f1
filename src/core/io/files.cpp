#include "earshot/core/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <random>
#include <utility>

#include "core/io/file_errors.hpp"

namespace earshot {

namespace fs = std::filesystem;

PendingFile::PendingFile(fs::path path) : path_(std::move(path)) {
  std::error_code ignored;  // open() reports what is wrong with the path
  if (path_ == "-") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (fs::is_other(fs::status(path_, ignored))) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (fs::is_symlink(path_, ignored)) path_ = fs::weakly_canonical(path_, ignored);
    fs::create_directories(path_.parent_path(), ignored);
    hidden_path_ = path_.parent_path() / (".earshot-" + std::to_string(std::random_device()()) + ".part");
    descriptor_ = open(hidden_path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) fail(path_.string(), ": cannot write it: ", system_reason());
}

PendingFile::~PendingFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!hidden_path_.empty()) unlink(hidden_path_.c_str());
}

void PendingFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0) fail(path_.string(), ": cannot write it: ", system_reason());
    bytes.remove_prefix(count);
  }
}

void PendingFile::commit() {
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

void write_file(const fs::path& path, std::string_view bytes) {
  PendingFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace earshot
