#include "core/io/descriptor.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/io/file_errors.hpp"

namespace earshot {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor Descriptor::duplicate() const {
  Descriptor copy(fcntl(number_, F_DUPFD_CLOEXEC, 0));
  if (copy.get() < 0) fail("cannot read it: ", system_reason());
  return copy;
}

bool Descriptor::is_file() const {
  struct stat status{};
  return fstat(number_, &status) == 0 && S_ISREG(status.st_mode);
}

std::int64_t Descriptor::size() const {
  struct stat status{};
  if (fstat(number_, &status) != 0) fail("cannot read it: ", system_reason());
  return status.st_size;
}

std::string Descriptor::read_at(std::int64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  const ssize_t found = pread(number_, bytes.data(), count, offset);
  if (found < 0) fail("cannot read it: ", system_reason());
  bytes.resize(found);
  return bytes;
}

Descriptor memory_file(std::string_view bytes) {
  Descriptor file(memfd_create("earshot", MFD_CLOEXEC));
  if (file.get() < 0 || !write_all(file.get(), bytes) || lseek(file.get(), 0, SEEK_SET) != 0)
    fail("cannot make a file in memory: ", system_reason());
  return file;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace earshot
