#include "core/text/text.hpp"

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cmath>

#include "core/check.hpp"

namespace earshot {

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kWhiteSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kWhiteSpace) + 1);
}

std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

std::string as_utf8(const std::string& text) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  bool is_valid = true;
  for (auto at = text.begin(); is_valid && at != text.end();) {
    const auto letter = Utf8::decode(at, text.end());
    is_valid = letter < 0xFFFE || (letter > 0xFFFF && letter <= 0x10FFFF);
  }
  if (is_valid) return text;
  std::string converted;
  for (const unsigned char letter : text) Utf8::encode(letter, std::back_inserter(converted));
  return converted;
}

std::string shell_quoted(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return word + "'";
}

double parse_number(std::string_view word, std::string_view place) {
  const std::string_view digits = word.substr(word.starts_with('+') ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end() || !std::isfinite(value)) {
    fail(place, ": \"", word, "\" is not a number such as -0.25");
  }
  return value;
}

std::string fixed(double value, int decimals) {
  std::array<char, 330> digits{};  // the largest double has 309
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr};
}

}  // namespace earshot
