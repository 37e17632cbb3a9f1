#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace earshot {

/// The number of `size` bytes at `offset`. Bytes past the end count as zeros.
inline std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t size,
                               std::endian order = std::endian::little) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t at = offset + (order == std::endian::big ? i : size - 1 - i);
    value = value << 8U | (at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0U);
  }
  return value;
}

inline std::string little_endian(std::uint64_t value, int size) {
  std::string bytes;
  for (; size > 0; --size, value >>= 8U) bytes += static_cast<char>(value & 0xFFU);
  return bytes;
}

}  // namespace earshot
