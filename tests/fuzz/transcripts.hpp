#pragma once

#include <algorithm>
#include <stdexcept>

#include "common/stored_timeline.hpp"
#include "core/check.hpp"
#include "core/text/utf8.hpp"
#include "earshot/pipeline/annotation.hpp"

namespace earshot {

/// Besides reading and writing, it checks that a transcript which was read is sound, and that labelling keeps
/// it.
inline void use_transcript(const std::filesystem::path& path) {
  const auto letters_of = [](const pipeline::Transcript& transcript) {
    std::string letters;
    for (const pipeline::Segment& segment : transcript) {
      std::string joined;
      for (const pipeline::Word& word : segment.words) joined += word.text;
      if (!is_utf8(segment.text) || (!joined.empty() && joined != segment.text))
        throw std::logic_error("a segment is unsound");
      std::ranges::copy_if(segment.text, std::back_inserter(letters),
                           [](unsigned char byte) { return byte > ' '; });
    }
    return letters;
  };
  const pipeline::Transcript transcript = pipeline::read_transcript(path);
  const Timeline timeline{{0, 2.2, "a"}, {2, 3.5, "b"}, {3.5, 90, "a"}};
  try {
    const pipeline::Annotation labelled{"talk", timeline, assign_speakers(transcript, timeline)};
    if (letters_of(*labelled.transcript) != letters_of(transcript))
      throw std::logic_error("the words changed");
    for (const pipeline::FormatName& format : pipeline::kFormats)
      apps::parse_stored_timeline(to_text(labelled, format.format));
  } catch (const Error& error) {
    throw std::logic_error(std::string("what was read was refused later: ") + error.what());
  }
}

inline void use_stored_timeline(const std::filesystem::path& path) {
  if (!apps::read_stored_timeline(path)) fail("it holds no timeline");
}

}  // namespace earshot
