#include "core/io/decode/byte_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/io/file_errors.hpp"

namespace earshot {

std::size_t ByteStream::await(std::size_t wanted) {
  constexpr int kPatienceMs = 100;
  for (bool is_ready = false; stop_ && !left_ && !is_ready;) {
    pollfd source{.fd = source_.get(), .events = POLLIN};
    is_ready = poll(&source, 1, kPatienceMs) > 0;
    if (int arrived = 0; stop_()) left_ = ioctl(source_.get(), FIONREAD, &arrived) == 0 ? arrived : 0;
  }
  return std::min(wanted, left_.value_or(wanted));
}

std::size_t ByteStream::read(std::span<char> buffer) {
  std::size_t done = 0;
  while (done < buffer.size()) {
    const std::size_t room = await(buffer.size() - done);
    const ssize_t count = room == 0 ? 0 : ::read(source_.get(), &buffer[done], room);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("cannot read it: ", system_reason());
    if (count == 0) break;
    done += count;
    if (left_) *left_ -= count;
  }
  return done;
}

std::string ByteStream::read(std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(read(std::span(bytes)));
  return bytes;
}

Descriptor ByteStream::spool(std::string_view start) {
  std::string name = (std::filesystem::temp_directory_path() / "earshot-XXXXXX").string();
  Descriptor copy(mkostemp(name.data(), O_CLOEXEC));
  if (copy.get() < 0) fail("cannot make a temporary file for the pipe: ", system_reason());
  unlink(name.c_str());
  std::string block(start);
  do {
    if (!write_all(copy.get(), block)) fail("cannot copy the pipe to a temporary file: ", system_reason());
    block = read(1 << 16);
  } while (!block.empty());
  if (was_stopped() && copy.size() == std::ssize(start)) throw Cancelled();
  lseek(copy.get(), 0, SEEK_SET);
  return copy;
}

}  // namespace earshot
