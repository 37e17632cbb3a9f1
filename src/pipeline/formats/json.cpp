#include <nlohmann/json.hpp>

#include "core/check.hpp"
#include "pipeline/formats/writers.hpp"

namespace earshot::pipeline {
namespace {

using Json = nlohmann::ordered_json;

/// An object of `key`, and then the times.
Json timed(const char* key, const std::string& value, double start_s, double end_s) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(3);
  json[key] = value;
  json["start"] = std::round(start_s * 1000) / 1000;
  json["end"] = std::round(end_s * 1000) / 1000;
  return json;
}

/// With Whisper's names, so that what reads its JSON reads this.
Json json_of(const Segment& segment) {
  Json json = timed("speaker", segment.speaker, segment.start_s, segment.end_s);
  json["text"] = segment.text;
  if (segment.words.empty()) return json;
  Json& words = json["words"];
  for (const Word& word : segment.words) words.push_back(timed("word", word.text, word.start_s, word.end_s));
  return json;
}

}  // namespace

std::string to_json(const Annotation& annotation) {
  Json json{{"recording", annotation.recording}};
  if (!annotation.facts.empty()) {
    const Json facts = Json::parse(annotation.facts, nullptr, false);
    if (!facts.is_object()) fail("the facts of an annotation must be a JSON object");
    json.update(facts);
  }
  Json& turns = json["turns"] = Json::array();
  for (const Turn& turn : annotation.timeline)
    turns.push_back(timed("speaker", turn.speaker, turn.start_s, turn.end_s));
  if (annotation.transcript) {
    Json& segments = json["segments"] = Json::array();
    for (const Segment& segment : *annotation.transcript) segments.push_back(json_of(segment));
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace earshot::pipeline
