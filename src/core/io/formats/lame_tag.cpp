#include "core/io/formats/lame_tag.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/crc.hpp>

#include "core/io/file_errors.hpp"
#include "core/io/formats/bytes.hpp"

namespace earshot {
namespace {

// From the word "Xing" or "Info":
constexpr std::size_t kFramesAt = 8;
constexpr std::size_t kDelayAndPaddingAt = 141;
constexpr std::size_t kChecksumAt = 154;
/// From the start of the MP3 frame.
constexpr std::size_t kCheckedBytes = 190;

std::int64_t id3_bytes(const Descriptor& file) {
  const std::string head = file.read_at(0, 10);
  if (head.size() < 10 || !head.starts_with("ID3")) return 0;
  std::int64_t size = 0;
  for (const char seven_bits : head.substr(6)) size = size * 128 + seven_bits;
  return 10 + size;
}

}  // namespace

void set_mp3_length(const Descriptor& file, std::int64_t frames, int sample_rate_hz) {
  const std::int64_t start = id3_bytes(file);
  std::string frame = file.read_at(start, kCheckedBytes + 2);
  const std::size_t tag = std::min(frame.find("Xing"), frame.find("Info"));
  if (tag > frame.size() || tag + kChecksumAt + 2 > frame.size()) return;
  const auto put = [&](std::size_t offset, std::uint64_t value, int size) {
    std::ranges::reverse_copy(little_endian(value, size), &frame[tag + offset]);
  };
  const std::uint64_t delay = number_at(frame, tag + kDelayAndPaddingAt, 3, std::endian::big) >> 12U;
  const std::uint64_t coded =
      number_at(frame, tag + kFramesAt, 4, std::endian::big) * (sample_rate_hz < 32000 ? 576 : 1152);
  const std::uint64_t padding = coded - delay - frames;
  if (padding >= 1U << 12U) return;
  put(kDelayAndPaddingAt, delay << 12U | padding, 3);
  put(kChecksumAt, 0, 2);
  boost::crc_16_type checksum;
  checksum.process_bytes(frame.data(), std::min(frame.size(), kCheckedBytes));
  put(kChecksumAt, checksum.checksum(), 2);
  if (pwrite(file.get(), frame.data(), frame.size(), start) != std::ssize(frame))
    fail("cannot write it: ", system_reason());
}

}  // namespace earshot
