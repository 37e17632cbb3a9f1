#pragma once

#include <filesystem>
#include <string_view>

namespace earshot {

/// These tell a format from this many bytes at the start of a file.
inline constexpr std::size_t kSignatureBytes = 12;

/// MP3 or Ogg.
bool has_lossy_signature(std::string_view start);
/// Any of the common containers of audio.
bool has_audio_signature(std::string_view start);

/// Whether `path` is a recording's name, by its extension, by where it links to, or by the file that is
/// there.
bool names_audio(const std::filesystem::path& path);

}  // namespace earshot
