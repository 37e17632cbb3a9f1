#include <utility>

#include "core/check.hpp"
#include "core/text/utf8.hpp"
#include "pipeline/transcript/parsers.hpp"

namespace earshot::pipeline {
namespace {

constexpr int kMaxDepth = 32;

/// A byte travels as this plus its value, in the last of Unicode's areas for private use.
constexpr char32_t kByteBase = 0x10FE00;

/// Moves a string, from after its first quote up to and with its second.
void move_string(std::string_view& rest, std::string& json) {
  while (!rest.empty()) {
    const std::string_view before = rest;
    const char32_t character = take_character(rest);
    if (character < ' ' || character >= kByteBase) {
      rest = before.substr(1);
      append_character(json, kByteBase + static_cast<unsigned char>(before[0]));
      continue;
    }
    if (character == '\\' && !rest.empty()) rest.remove_prefix(1);
    json += before.substr(0, before.size() - rest.size());
    if (character == '"') return;
  }
}

/// The length of Python's or C's word for what is no finite number, if `text` starts with one.
std::size_t length_of_non_number(std::string_view text) {
  const std::size_t sign = text[0] == '-' ? 1 : 0;
  for (const std::string_view word : {"NaN", "nan", "Infinity", "inf"}) {
    if (text.substr(sign).starts_with(word)) return sign + word.size();
  }
  return 0;
}

}  // namespace

std::string as_strict_json(std::string_view text, const std::string& name) {
  std::string json = "[";
  json.reserve(text.size() + 2);
  int depth = 0;
  bool is_first = true;
  while (!text.empty()) {
    if (const std::size_t length = length_of_non_number(text)) {
      json += "null";
      text.remove_prefix(length);
      continue;
    }
    const char letter = text[0];
    text.remove_prefix(1);
    if (letter == '{' || letter == '[') {
      if (depth == 0 && !std::exchange(is_first, false)) json += ',';
      if (++depth > kMaxDepth) fail(name, ": its JSON is nested more than ", kMaxDepth, " deep");
    } else if (letter == '}' || letter == ']') {
      --depth;
    }
    json += letter;
    if (letter == '"') move_string(text, json);
  }
  if (depth > 0) fail(name, ": its JSON is cut short, or lacks a quote or a bracket");
  json += ']';
  return json;
}

std::string with_stray_bytes(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const char32_t character = take_character(text);
    if (character >= kByteBase && character <= kByteBase + 0xFF) {
      bytes += static_cast<char>(character - kByteBase);
    } else {
      append_character(bytes, character);
    }
  }
  return bytes;
}

}  // namespace earshot::pipeline
