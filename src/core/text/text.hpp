#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace earshot {

inline constexpr std::string_view kWhiteSpace = " \t\r\n\v\f";

std::string_view trim(std::string_view text);
std::string lower_case(std::string text);
std::vector<std::string_view> split(std::string_view text, std::string_view separators = kWhiteSpace);

/// `text` if it is UTF-8, and otherwise what it says in Latin-1, as old tags are.
std::string as_utf8(const std::string& text);

/// `text` as one word of a POSIX shell.
std::string shell_quoted(std::string_view text);

/// Reads a finite number in any locale, or throws a message that starts with `place`.
double parse_number(std::string_view word, std::string_view place);

/// Prints a number with a point and `decimals` digits after it, in any locale.
std::string fixed(double value, int decimals);

}  // namespace earshot
