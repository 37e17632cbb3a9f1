#pragma once

#include "core/io/decode/decoder.hpp"
#include "core/io/descriptor.hpp"

namespace earshot {

/// A capture that was stopped may end anywhere.
enum class Ending : std::uint8_t { kAsDeclared, kAnywhere };

/// Reads a regular file through `ffmpeg`. `path` is its absolute name, or empty if it has none.
std::unique_ptr<Decoder> open_with_ffmpeg(Descriptor file, const std::filesystem::path& path, Ending ending);

}  // namespace earshot
