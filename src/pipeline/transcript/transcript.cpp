#include "earshot/pipeline/transcript.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/text/text.hpp"
#include "core/text/text_file.hpp"
#include "earshot/core/files.hpp"
#include "pipeline/transcript/parsers.hpp"
#include "pipeline/transcript/words.hpp"

namespace earshot::pipeline {
namespace {

void check_size(std::uintmax_t bytes, const std::string& name) {
  if (bytes > kMaxTranscriptBytes)
    fail(name, ": a transcript may have up to ", kMaxTranscriptBytes >> 20U, " MB");
}

/// What Whisper prints starts with a bracket too, and then a time.
bool is_json(std::string_view text) {
  return text.starts_with('{') ||
         (text.starts_with('[') && trim(text.substr(1)).substr(0, 1).find_first_of("{[]") == 0);
}

}  // namespace

Transcript parse_transcript(std::string_view text, const std::string& name) {
  check_size(text.size(), name);
  text = as_text(text, name);
  Transcript transcript = is_json(trim(text)) ? parse_whisper_json(text, name) : parse_subtitles(text, name);
  for (Segment& segment : transcript) {
    segment.end_s = std::max(segment.end_s, segment.start_s);
    cut_into_words(segment);
  }
  std::erase_if(transcript, [](const Segment& segment) { return segment.text.empty(); });
  return transcript;
}

Transcript read_transcript(const std::filesystem::path& path) {
  std::error_code is_stream;
  if (const std::uintmax_t bytes = std::filesystem::file_size(path, is_stream); !is_stream)
    check_size(bytes, path);
  return parse_transcript(read_file(path == "-" ? "/dev/stdin" : path), path);
}

}  // namespace earshot::pipeline
