#include "core/io/formats/signatures.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "core/io/formats/bytes.hpp"
#include "earshot/core/audio_file.hpp"

namespace earshot {

bool has_lossy_signature(std::string_view start) {
  const bool has_frame_sync = number_at(start, 0, 2, std::endian::big) >= 0xFFE0;
  return has_frame_sync || start.starts_with("ID3") || start.starts_with("OggS");
}

bool has_audio_signature(std::string_view start) {
  constexpr std::array<std::string_view, 13> kSignatures{"RIFF",
                                                         "RIFX",
                                                         "RF64",
                                                         "BW64",
                                                         "riff",
                                                         "FORM",
                                                         "fLaC",
                                                         ".snd",
                                                         "dns.",
                                                         "caff",
                                                         "NIST",
                                                         "#!AMR",
                                                         "\x1A\x45\xDF\xA3"};
  const bool is_mp4 = start.size() >= 8 && start.substr(4, 4) == "ftyp";
  // Quiet headerless samples often start with the bytes FF FF, and UTF-16 does with FF FE.
  const bool is_lossy = has_lossy_signature(start) && number_at(start, 0, 2, std::endian::big) < 0xFFFE;
  return is_mp4 || is_lossy || std::ranges::any_of(kSignatures, [&](std::string_view signature) {
           return start.starts_with(signature);
         });
}

bool names_audio(const std::filesystem::path& path) {
  std::error_code unknown;
  std::string start(kSignatureBytes, '\0');
  if (std::filesystem::is_regular_file(path, unknown))
    std::ifstream(path).read(start.data(), std::ssize(start));
  return has_audio_extension(path) || has_audio_extension(std::filesystem::weakly_canonical(path, unknown)) ||
         has_audio_signature(start);
}

}  // namespace earshot
