#include "pipeline/transcript/punctuation.hpp"

#include <algorithm>
#include <initializer_list>

#include "core/text/utf8.hpp"

namespace earshot::pipeline {
namespace {

constexpr std::u32string_view kSentenceEnds = U".?!…。？！｡؟۔।॥։።။។";
constexpr std::u32string_view kClauseEnds = U",;:，、；：،؛၊—–";
constexpr std::u32string_view kClosing = U")]}»›”’）］｝」』】〉》〕%％";
constexpr std::u32string_view kOpening = U"([{«‹“‘„¿¡（［｛「『【〈《〔";

bool is_among(std::u32string_view characters, char32_t character) {
  return characters.find(character) != std::u32string_view::npos;
}

bool is_within(std::initializer_list<std::pair<char32_t, char32_t>> ranges, char32_t character) {
  return std::ranges::any_of(
      ranges, [&](const auto& range) { return character >= range.first && character <= range.second; });
}

bool is_letter(char32_t character) {
  if (character < 0x80) return is_within({{'a', 'z'}, {'A', 'Z'}, {'0', '9'}}, character);
  return !is_space(character) && !is_stop(character) && !is_among(kClosing, character) &&
         !is_among(kOpening, character);
}

}  // namespace

bool is_space(char32_t character) { return character <= ' ' || is_among(U"\u00A0\u202F\u3000", character); }

bool is_unspaced(char32_t character) {
  return character >= 0x0E00 && is_within({{0x0E00, 0x109F},     // Thai, Lao, Tibetan and Myanmar
                                           {0x1780, 0x17FF},     // Khmer
                                           {0x3000, 0x312F},     // CJK punctuation, kana and Bopomofo
                                           {0x3400, 0x9FFF},     // Han
                                           {0xF900, 0xFAFF},     // Han, for compatibility
                                           {0xFF00, 0xFF9F},     // full-width forms and half-width kana
                                           {0x20000, 0x3FFFF}},  // rare Han
                                          character);
}

bool is_stop(char32_t character) {
  return is_among(kSentenceEnds, character) || is_among(kClauseEnds, character);
}

bool clings_to_previous(char32_t character) {
  return is_stop(character) || is_among(kClosing, character) ||
         is_among(U"ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ", character) ||
         is_within({{0x0300, 0x036F},  // accents
                    {0x0E30, 0x0E3A},  // vowel and tone signs: Thai
                    {0x0E45, 0x0E4E},
                    {0x0EB0, 0x0EBC},  // Lao
                    {0x0EC6, 0x0ECE},
                    {0x0F71, 0x0FBC},  // Tibetan
                    {0x102B, 0x103E},  // Myanmar
                    {0x17B4, 0x17D3},  // Khmer
                    {0x3099, 0x309E},  // voicing and repetition of kana
                    {0xFF9E, 0xFF9F},
                    {0xFE00, 0xFE0F},  // variation selectors
                    {0xE0100, 0xE01EF}},
                   character);
}

bool clings_to_next(char32_t character) {
  // Thai's and Lao's leading vowels, and the signs that stack consonants in Myanmar and Khmer.
  return is_among(kOpening, character) ||
         is_within({{0x0E40, 0x0E44}, {0x0EC0, 0x0EC4}, {0x1039, 0x1039}, {0x17D2, 0x17D2}}, character);
}

bool has_letters(std::string_view text) {
  while (!text.empty()) {
    if (is_letter(take_character(text))) return true;
  }
  return false;
}

Ending ending_of(std::string_view text) {
  Ending ending = Ending::kNone;
  while (!text.empty()) {
    const char32_t character = take_character(text);
    if (is_letter(character)) {
      ending = Ending::kNone;
    } else if (is_among(kSentenceEnds, character)) {
      ending = Ending::kSentence;
    } else if (is_among(kClauseEnds, character)) {
      ending = Ending::kClause;
    }
  }
  return ending;
}

}  // namespace earshot::pipeline
