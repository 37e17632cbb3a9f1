#pragma once

#include <boost/locale/utf.hpp>
#include <iterator>
#include <string>
#include <string_view>

namespace earshot {

/// Stands for a byte that is no part of a character.
inline constexpr char32_t kStrayByte = 0x110000;

inline bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

/// Removes the first character or stray byte of `text`, which is not empty.
inline char32_t take_character(std::string_view& text) {
  const char* end = text.data();
  const char32_t character = boost::locale::utf::utf_traits<char>::decode(end, end + text.size());
  text.remove_prefix(character < kStrayByte ? end - text.data() : 1);
  return std::min(character, kStrayByte);
}

/// What is no character of Unicode becomes U+FFFD.
inline void append_character(std::string& text, char32_t character) {
  boost::locale::utf::utf_traits<char>::encode(
      boost::locale::utf::is_valid_codepoint(character) ? character : 0xFFFD, std::back_inserter(text));
}

inline bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (take_character(text) == kStrayByte) return false;
  }
  return true;
}

}  // namespace earshot
