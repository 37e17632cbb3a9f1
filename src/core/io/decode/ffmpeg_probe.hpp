#pragma once

#include "core/io/descriptor.hpp"
#include "earshot/core/audio_file.hpp"

namespace earshot {

/// The options that have FFmpeg read the file on its standard input, and nothing else. `path` is that file's
/// name, if it has one, for the hint in its extension.
std::vector<std::string> ffmpeg_input(const std::filesystem::path& path);

/// What `ffprobe` says about the track of a file that a player would play.
struct Probe {
  std::string container;  ///< By FFmpeg's name.
  int stream = 0;
  double start_s = 0;             ///< After the start of the file.
  double seconds = 0;             ///< 0 if unknown.
  bool declares_seconds = false;  ///< Otherwise they are a guess.
  Encoding encoding;
};

Probe probe(const Descriptor& file, const std::filesystem::path& path);

}  // namespace earshot
