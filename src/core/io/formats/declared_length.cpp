#include "core/io/formats/declared_length.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/check.hpp"
#include "core/io/formats/bytes.hpp"
#include "core/io/formats/wav_header.hpp"
#include "core/text/text.hpp"

namespace earshot {
namespace {

using std::endian;

/// A length this great stands for one that is unknown.
constexpr std::uint64_t kUnknown = 1ULL << 62U;

/// A format that is a row of chunks, each with a name and a size.
struct Chunked {
  std::string_view signature;
  std::string_view samples_name;
  std::uint64_t first_chunk;
  std::size_t name_bytes;
  std::size_t size_bytes;
  endian order;
  std::uint64_t alignment;
  bool size_counts_head;
};

constexpr std::array<Chunked, 4> kChunked{{{"riff", "data", 40, 16, 8, endian::little, 8, true},
                                           {"RIFX", "data", 12, 4, 4, endian::big, 2, false},
                                           {"FORM", "SSND", 12, 4, 4, endian::big, 2, false},
                                           {"caff", "data", 8, 4, 8, endian::big, 1, false}}};

// These return where the samples end, or 0 if the header does not say.

std::uint64_t end_of_chunked(const Descriptor& file, const Chunked& format) {
  const std::size_t head_bytes = format.name_bytes + format.size_bytes;
  for (std::uint64_t at = format.first_chunk; at < kUnknown;) {
    const std::string head = file.read_at(static_cast<std::int64_t>(at), head_bytes);
    const std::uint64_t size = number_at(head, format.name_bytes, format.size_bytes, format.order);
    if (head.size() < head_bytes || head.front() == '\0' || size >= kUnknown || size == 0xFFFFFFFFU) break;
    at += format.size_counts_head ? std::max<std::uint64_t>(size, head_bytes) : size + head_bytes;
    if (head.starts_with(format.samples_name)) return at;
    at = (at + format.alignment - 1) / format.alignment * format.alignment;
  }
  return 0;
}

std::uint64_t end_of_au(std::string_view start, endian order) {
  const std::uint64_t size = number_at(start, 8, 4, order);
  return size == 0xFFFFFFFFU ? 0 : number_at(start, 4, 4, order) + size;
}

std::uint64_t end_of_sphere(std::string_view start) {
  if (start.find("embedded") != std::string_view::npos) return 0;  // compressed
  const std::vector<std::string_view> words = split(start);
  const auto number = [&](std::string_view name, std::ptrdiff_t words_later) {
    const auto found = std::ranges::find(words, name);
    std::uint64_t value = 0;
    if (words.end() - found > words_later)
      std::from_chars(found[words_later].begin(), found[words_later].end(), value);
    return value;
  };
  return number("NIST_1A", 1) +
         number("sample_count", 2) * number("channel_count", 2) * number("sample_n_bytes", 2);
}

std::uint64_t end_of_wav(const Descriptor& file) {
  const WavHeader header = read_wav_header(file);
  return header.data_bytes ? header.bytes.size() + *header.data_bytes : 0;
}

std::uint64_t declared_end(const Descriptor& file) {
  const std::string start = file.read_at(0, 1024);
  for (const Chunked& format : kChunked) {
    if (start.starts_with(format.signature)) return end_of_chunked(file, format);
  }
  if (start.starts_with(".snd")) return end_of_au(start, endian::big);
  if (start.starts_with("dns.")) return end_of_au(start, endian::little);
  return start.starts_with("NIST") ? end_of_sphere(start) : end_of_wav(file);
}

}  // namespace

void check_declared_length(const Descriptor& file) {
  const std::uint64_t declared = declared_end(file);
  // Some writers count a byte of padding that they do not write.
  if (std::cmp_greater(declared, file.size() + 1))
    fail("it is cut short: it holds ", file.size(), " of the ", declared, " bytes that its header declares");
}

}  // namespace earshot
