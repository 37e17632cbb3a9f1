#include <charconv>
#include <set>

#include "core/text/text.hpp"
#include "core/text/utf8.hpp"
#include "pipeline/transcript/parsers.hpp"

namespace earshot::pipeline {
namespace {

constexpr std::size_t kLongestTag = 256;

/// What stands between the first letter of `text` and `end`. Empty if it is not closed nearby.
std::string_view enclosed(std::string_view text, char end) {
  const std::string_view near = text.substr(1, kLongestTag);
  const std::string_view inside = near.substr(0, near.find(end));
  return inside.size() < near.size() && inside.find(text[0]) == std::string_view::npos ? inside : "";
}

/// HTML's names for the letters of Latin-1 and for common punctuation.
const std::map<std::string_view, char32_t>& named_characters() {
  static const auto all = [] {
    std::map<std::string_view, char32_t> names{
        {"amp", U'&'},   {"lt", U'<'},    {"gt", U'>'},    {"quot", U'"'},   {"apos", U'\''}, {"lrm", 0x200E},
        {"rlm", 0x200F}, {"ndash", U'–'}, {"mdash", U'—'}, {"hellip", U'…'}, {"lsquo", U'‘'}, {"rsquo", U'’'},
        {"ldquo", U'“'}, {"rdquo", U'”'}, {"euro", U'€'},  {"oelig", U'œ'},  {"OElig", U'Œ'}};
    char32_t character = 0xA0;
    for (const std::string_view name :
         split("nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn "
               "sup2 "
               "sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute "
               "Acirc "
               "Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde "
               "Ograve "
               "Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave "
               "aacute "
               "acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth "
               "ntilde "
               "ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml"))
      names[name] = character++;
    return names;
  }();
  return all;
}

/// The character of `&name;`, or 0.
char32_t character_named(std::string_view name) {
  if (!name.starts_with('#')) {
    const auto found = named_characters().find(name);
    return found == named_characters().end() ? 0 : found->second;
  }
  const bool is_hex = name.starts_with("#x") || name.starts_with("#X");
  const char* end = name.data() + name.size();
  std::uint32_t number = 0;
  return std::from_chars(name.data() + (is_hex ? 2 : 1), end, number, is_hex ? 16 : 10).ptr == end ? number
                                                                                                   : 0;
}

/// Moves the first byte or character reference of `rest` to `text`. Whisper leaves the & of "R&D" bare.
void move_letter(std::string_view& rest, std::string& text, bool is_webvtt) {
  const std::string_view name = is_webvtt && rest[0] == '&' ? enclosed(rest, ';') : "";
  if (const char32_t character = name.empty() ? 0 : character_named(name)) {
    append_character(text, character);
    rest.remove_prefix(name.size() + 2);
    return;
  }
  text += rest[0];
  rest.remove_prefix(!is_webvtt && rest.substr(1).starts_with(kWordJoiner) ? 1 + kWordJoiner.size() : 1);
}

/// Other words in angle brackets, such as `<unk>` or `<inaudible>`, are text.
bool is_tag(std::string_view name, bool is_webvtt) {
  static const std::set<std::string_view> webvtt{"c", "v", "lang", "ruby", "rt"};
  if (name.starts_with('/')) name.remove_prefix(1);
  return name == "b" || name == "i" || name == "u" || name == "font" ||
         (is_webvtt ? webvtt.contains(name) : name == "s");
}

class Markup {
 public:
  Markup(Segment& cue, bool is_webvtt) : cue_(cue), is_webvtt_(is_webvtt), token_start_s_(cue.start_s) {}

  void remove() {
    const std::string marked = std::move(cue_.text);
    cue_.text.clear();
    for (std::string_view rest = marked; !rest.empty();) {
      const bool is_override = !is_webvtt_ && rest.starts_with("{\\");  // such as {\an8}
      const std::string_view tag = is_override      ? enclosed(rest, '}')
                                   : rest[0] == '<' ? enclosed(rest, '>')
                                                    : "";
      if (!tag.empty() && (is_override || apply(tag))) {
        rest.remove_prefix(tag.size() + 2);
      } else {
        move_letter(rest, cue_.text, is_webvtt_);
      }
    }
    if (!cue_.words.empty()) end_token(cue_.end_s);
  }

 private:
  /// Returns whether it is a tag.
  bool apply(std::string_view tag) {
    std::string_view rest = tag;
    if (const double time_s = take_timestamp(rest); is_webvtt_ && time_s >= 0 && rest.empty()) {
      end_token(time_s);
      return true;
    }
    const std::string name = lower_case(std::string(tag.substr(0, tag.find_first_of(" \t."))));
    if (name == "br" || name == "br/") {
      cue_.text += '\n';
      return true;
    }
    if (!is_tag(name, is_webvtt_)) return false;
    if (name == "v" && cue_.speaker.empty()) {
      for (rest = trim(tag.substr(std::min(tag.find_first_of(" \t"), tag.size()))); !rest.empty();)
        move_letter(rest, cue_.speaker, true);
    }
    // A reading goes in brackets after its word, as where ruby cannot be shown.
    if (name == "rt" || (in_reading_ && (name == "/rt" || name == "/ruby"))) {
      in_reading_ = name == "rt";
      cue_.text += in_reading_ ? '(' : ')';
    }
    return true;
  }

  void end_token(double time_s) {
    cue_.words.push_back({token_start_s_, time_s, cue_.text.substr(token_from_)});
    token_start_s_ = time_s;
    token_from_ = cue_.text.size();
  }

  Segment& cue_;
  bool is_webvtt_;
  double token_start_s_;
  std::size_t token_from_ = 0;
  bool in_reading_ = false;
};

}  // namespace

void remove_markup(Segment& cue, bool is_webvtt) { Markup(cue, is_webvtt).remove(); }

}  // namespace earshot::pipeline
