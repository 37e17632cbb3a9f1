#include "core/io/declared_length.hpp"

#include <array>

namespace earshot {
namespace {

bool means_unknown(std::uint32_t bytes) {
  return bytes == 0xFFFFFFFFU || (bytes >= kLeastUnknownBytes && bytes <= 0x80000000U);
}

SF_CHUNK_ITERATOR* find_chunk(SNDFILE* file, std::string_view id) {
  SF_CHUNK_INFO chunk{};
  chunk.id_size = static_cast<unsigned>(id.copy(chunk.id, id.size()));
  return sf_get_chunk_iterator(file, &chunk);
}

/// The bytes of samples that the header of a WAV declares.
std::optional<std::int64_t> declared_wav_bytes(SNDFILE* file) {
  SF_CHUNK_INFO chunk{};
  const SF_CHUNK_ITERATOR* data = find_chunk(file, "data");
  if (data == nullptr || sf_get_chunk_size(data, &chunk) != 0 || means_unknown(chunk.datalen)) return {};
  return chunk.datalen;
}

/// The number at `offset` in a chunk of a seekable file.
std::optional<std::int64_t> chunk_field(SNDFILE* file, std::string_view id, std::size_t offset,
                                        std::size_t bytes, bool big_endian) {
  std::array<unsigned char, 32> start{};
  SF_CHUNK_INFO chunk{.datalen = start.size(), .data = start.data()};
  const SF_CHUNK_ITERATOR* found = find_chunk(file, id);
  if (found == nullptr || sf_get_chunk_data(found, &chunk) != 0) return {};
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes; ++i)
    value = value << 8U | start.at(offset + (big_endian ? i : bytes - 1 - i));
  return static_cast<std::int64_t>(value);
}

}  // namespace

std::optional<std::int64_t> declared_frames(SNDFILE* file, const SF_INFO& info, bool is_pipe) {
  const int container = info.format & SF_FORMAT_TYPEMASK;
  const int frame_bytes = sample_bytes(info.format) * info.channels;
  const auto in_frames = [&](std::optional<std::int64_t> bytes) {
    return bytes && frame_bytes > 0 ? std::optional(*bytes / frame_bytes) : std::nullopt;
  };
  if (is_wav(info.format)) return in_frames(declared_wav_bytes(file));
  if (is_pipe || container == SF_FORMAT_MPEG || info.frames == SF_COUNT_MAX) return {};
  if (container == SF_FORMAT_RF64) return in_frames(chunk_field(file, "ds64", 8, 8, false));
  if (container == SF_FORMAT_AIFF && frame_bytes > 0) return chunk_field(file, "COMM", 2, 4, true);
  return info.frames;
}

}  // namespace earshot
