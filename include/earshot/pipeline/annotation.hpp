#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "earshot/pipeline/transcript.hpp"

namespace earshot::pipeline {

enum class Format : std::uint8_t { kRttm, kJson, kSrt, kVtt, kCsv, kAudacity, kTextGrid };

struct FormatName {
  Format format;
  std::string_view name;
  std::string_view extension;
};

/// In the order of `Format`.
inline constexpr std::array<FormatName, 7> kFormats{{{Format::kRttm, "rttm", ".rttm"},
                                                     {Format::kJson, "json", ".json"},
                                                     {Format::kSrt, "srt", ".srt"},
                                                     {Format::kVtt, "vtt", ".vtt"},
                                                     {Format::kCsv, "csv", ".csv"},
                                                     {Format::kAudacity, "audacity", ".txt"},
                                                     {Format::kTextGrid, "textgrid", ".TextGrid"}}};

/// The format that the extension stands for, in any case.
std::optional<Format> format_of(const std::filesystem::path& path);

/// Who spoke when in one recording, and perhaps what they said.
struct Annotation {
  std::string recording;  ///< Its name, for RTTM and JSON.
  Timeline timeline;
  /// From `assign_speakers`. JSON holds it beside the turns, RTTM leaves it out, and the other formats hold
  /// it in their place.
  std::optional<Transcript> transcript;
  double seconds = 0;  ///< The recording's length, up to which a TextGrid runs.
  std::string facts;   ///< Empty, or a JSON object whose members go into JSON too.
};

/// A whole file, in UTF-8. Names and words stay text: they become no formula and no markup.
std::string to_text(const Annotation& annotation, Format format);

/// In the format of the path's extension. Throws if that names none.
void write_annotation(const std::filesystem::path& path, const Annotation& annotation);

}  // namespace earshot::pipeline
