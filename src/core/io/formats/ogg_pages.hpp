#pragma once

#include <optional>

#include "core/io/descriptor.hpp"
#include "earshot/core/audio.hpp"

namespace earshot {

/// What the pages of an Ogg file say about its Vorbis or Opus, and FFmpeg does not.
struct OggSummary {
  /// Of the first stream. For Opus, the rate is the one that it was coded at.
  std::optional<AudioFormat> format;
  /// All parts of a chain together last at least this long.
  double least_seconds = 0;
  /// Where the last page says that the audio ends, if there is one stream.
  std::optional<double> end_seconds;
  /// Whether the file ends within a page.
  bool is_cut_short = false;
};

/// Empty for any other format.
std::optional<OggSummary> summarize_ogg(const Descriptor& file);

}  // namespace earshot
