#include "core/io/formats/wav_header.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/io/formats/bytes.hpp"
#include "core/io/formats/containers.hpp"
#include "core/io/formats/signatures.hpp"

namespace earshot {
namespace {

constexpr std::uint64_t kMaxHeaderBytes = 64 << 20;
enum FormatTag : std::uint16_t { kInteger = 1, kFloat = 3, kALaw = 6, kMuLaw = 7, kExtensible = 0xFFFE };

/// ffmpeg writes 2³² − 1 where it cannot know the length; sox and arecord write about 2³¹.
bool means_unknown(std::uint64_t bytes) {
  return bytes == 0xFFFFFFFFU || (bytes >= 0x7FFF0000U && bytes <= 0x80000000U);
}

void read_format(std::string_view chunk, WavHeader& header) {
  const std::uint64_t first_tag = number_at(chunk, 0, 2);
  const std::uint64_t tag = first_tag == kExtensible ? number_at(chunk, 24, 2) : first_tag;
  header.is_pcm = tag == kInteger || tag == kFloat || tag == kALaw || tag == kMuLaw;
  header.pads_24_bits = first_tag == kInteger && number_at(chunk, 14, 2) == 24 &&
                        number_at(chunk, 12, 2) == 4 * number_at(chunk, 2, 2);
}

/// Whether the bytes start with what could be the name of a chunk or a tag.
bool starts_with_name(std::string_view bytes) {
  const auto is_letter = [](char letter) {
    return letter == '_' || (letter >= 'A' && letter <= 'Z') || (letter >= 'a' && letter <= 'z');
  };
  const auto is_printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
  return bytes.size() >= 4 && is_letter(bytes[0]) &&
         (bytes.starts_with("ID3") || bytes.starts_with("TAG") ||
          std::ranges::all_of(bytes.substr(0, 4), is_printable));
}

}  // namespace

WavHeader read_wav_header(const std::function<std::string(std::size_t)>& next) {
  WavHeader header{.bytes = next(kSignatureBytes)};
  const bool is_rf64 = header.bytes.starts_with("RF64");
  if (!(is_rf64 || header.bytes.starts_with("RIFF")) || !header.bytes.ends_with("WAVE")) return header;
  std::optional<std::int64_t> long_data_bytes;
  while (true) {
    const std::string start = next(8);
    header.bytes += start;
    const std::uint64_t size = number_at(start, 4, 4);
    if (start.size() == 8 && start.starts_with("data")) {
      header.is_whole = true;
      header.data_bytes = is_rf64 || means_unknown(size) ? long_data_bytes : static_cast<std::int64_t>(size);
      return header;
    }
    if (start.size() < 8 || size + header.bytes.size() > kMaxHeaderBytes) return header;
    const std::string chunk = next(size + size % 2);
    header.bytes += chunk;
    if (start.starts_with("fmt ")) read_format(chunk, header);
    // On a pipe, the lengths of RF64 are all zeros or all ones.
    if (start.starts_with("ds64") && number_at(chunk, 0, 8) != 0 && number_at(chunk, 8, 8) < 1ULL << 62U)
      long_data_bytes = number_at(chunk, 8, 8);
  }
}

WavHeader read_wav_header(const Descriptor& file) {
  std::int64_t at = 0;
  return read_wav_header(
      [&](std::size_t count) { return file.read_at(std::exchange(at, at + count), count); });
}

void check_wav_end(const WavHeader& header, std::string_view after) {
  const bool is_short = after.size() < kWavEndBytes;
  const bool is_padding = after.find_first_not_of('\0') == std::string_view::npos;
  if (header.data_bytes.value_or(0) % 2 == 1 && !after.empty() && !starts_with_name(after))
    after.remove_prefix(1);
  if (after.starts_with("RIFF") || after.starts_with("RF64"))
    fail("a second WAV file follows the first; join them with an audio editor, or give them one by one");
  if (after.empty() || starts_with_name(after)) return;
  if (header.data_bytes == 0)
    fail("its header declares no data, though samples follow; the recorder did not finish the file");
  if (!is_short && !is_padding)
    fail(
        "it goes on past the length that its header declares; the recorder did not finish the file, or it "
        "passes 4 GB");
}

std::string streaming_wav_header(AudioFormat format, int samples, std::uint32_t channel_mask) {
  const std::string tag = little_endian(holds_floats(samples) ? kFloat : kInteger, 2);
  const std::string bits = little_endian(8UL * sample_bytes(samples), 2);
  const std::uint64_t frame_bytes = static_cast<std::uint64_t>(sample_bytes(samples)) * format.channels;
  std::string chunk = (channel_mask == 0 ? tag : little_endian(kExtensible, 2)) +
                      little_endian(format.channels, 2) + little_endian(format.sample_rate_hz, 4) +
                      little_endian(format.sample_rate_hz * frame_bytes, 4) + little_endian(frame_bytes, 2) +
                      bits;
  if (channel_mask != 0) {
    constexpr std::string_view kRestOfGuid("\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71", 14);
    chunk += little_endian(22, 2) + bits + little_endian(channel_mask, 4) + tag + std::string(kRestOfGuid);
  }
  const std::string unknown = little_endian(0xFFFFFFFFU, 4);
  return "RIFF" + unknown + "WAVEfmt " + little_endian(chunk.size(), 4) + chunk + "data" + unknown;
}

}  // namespace earshot
