#include "core/io/containers.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "core/check.hpp"
#include "core/text/text.hpp"
#include "earshot/core/audio_file.hpp"

namespace earshot {
namespace {

struct Container {
  std::string_view extension;
  int format;
  int best_samples;
};

constexpr std::array<Container, 16> kContainers{{
    {".wav", SF_FORMAT_WAV, SF_FORMAT_FLOAT},
    {".flac", SF_FORMAT_FLAC, SF_FORMAT_PCM_24},
    {".ogg", SF_FORMAT_OGG, SF_FORMAT_VORBIS},
    {".oga", SF_FORMAT_OGG, SF_FORMAT_VORBIS},
    {".opus", SF_FORMAT_OGG, SF_FORMAT_OPUS},
    {".mp3", SF_FORMAT_MPEG, SF_FORMAT_MPEG_LAYER_III},
    {".aiff", SF_FORMAT_AIFF, SF_FORMAT_PCM_24},
    {".aif", SF_FORMAT_AIFF, SF_FORMAT_PCM_24},
    {".aifc", SF_FORMAT_AIFF, SF_FORMAT_FLOAT},
    {".au", SF_FORMAT_AU, SF_FORMAT_FLOAT},
    {".caf", SF_FORMAT_CAF, SF_FORMAT_FLOAT},
    {".w64", SF_FORMAT_W64, SF_FORMAT_FLOAT},
    {".rf64", SF_FORMAT_RF64, SF_FORMAT_FLOAT},
    {".sph", SF_FORMAT_NIST, SF_FORMAT_PCM_24},
    {".raw", SF_FORMAT_RAW | SF_ENDIAN_LITTLE, SF_FORMAT_PCM_16},
    {".pcm", SF_FORMAT_RAW | SF_ENDIAN_LITTLE, SF_FORMAT_PCM_16},
}};

const Container* container_of(const std::filesystem::path& path) {
  const auto* found =
      std::ranges::find(kContainers, lower_case(path.extension().string()), &Container::extension);
  return found == kContainers.end() ? nullptr : found;
}

/// A folder's files of these kinds fail with advice, and are not passed over in silence.
bool needs_converting(const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 11> kExtensions{".m4a", ".m4b",  ".aac", ".wma", ".amr", ".ac3",
                                                         ".mka", ".weba", ".wv",  ".ape", ".3ga"};
  return std::ranges::count(kExtensions, lower_case(path.extension().string())) > 0;
}

}  // namespace

bool has_audio_extension(const std::filesystem::path& path) { return container_of(path) != nullptr; }

std::vector<std::filesystem::path> audio_files_under(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code unknown;
               (has_audio_extension(*entry) || needs_converting(*entry)) && !entry->is_directory(unknown)) {
      files.push_back(*entry);
    }
  }
  if (error) fail(folder.string(), ": cannot search it: ", error.message());
  std::ranges::sort(files);
  return files;
}

Sndfile open_sndfile(int descriptor, int mode, SF_INFO& info) {
  static std::mutex mutex;  // the reason for a failure to open is a global of libsndfile
  const std::scoped_lock lock(mutex);
  // libsndfile closes the descriptor of a file that it cannot open even when told not to, so it gets its own.
  Sndfile file(sf_open_fd(dup(descriptor), mode, &info, SF_TRUE));
  if (!file) fail(sf_strerror(nullptr));
  return file;
}

int format_for_file(const std::filesystem::path& path, SF_INFO like) {
  const Container* container = container_of(path);
  if (container == nullptr) {
    if (like.format != 0) return like.format;
    fail("the name has no audio extension such as .wav or .flac");
  }
  const int like_container = like.format & SF_FORMAT_TYPEMASK;
  const int like_samples = like.format & SF_FORMAT_SUBMASK;
  const bool is_wav_variant = like_container == SF_FORMAT_WAVEX || like_container == SF_FORMAT_RF64;
  const int format =
      container->format == SF_FORMAT_WAV && is_wav_variant ? like_container : container->format;
  like.format = format | like_samples;
  // Block codecs such as ADPCM pad the last block, and would change the length.
  const bool keeps_samples = sample_bytes(like_samples) > 0 && like_container != SF_FORMAT_MPEG &&
                             sample_bytes(container->best_samples) > 0 &&
                             (format & SF_FORMAT_TYPEMASK) != SF_FORMAT_RAW && sf_format_check(&like) != 0;
  if (keeps_samples || (container->extension == ".ogg" && like_samples == SF_FORMAT_OPUS)) return like.format;
  return format | container->best_samples;
}

int samples_for_stream(int like) {
  const int samples = like & SF_FORMAT_SUBMASK;
  if (sample_bytes(samples) == 1) return SF_FORMAT_PCM_16;
  return sample_bytes(samples) == 0 ? SF_FORMAT_FLOAT : samples;
}

int sample_bytes(int format) {
  switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
    case SF_FORMAT_ULAW:
    case SF_FORMAT_ALAW:
      return 1;
    case SF_FORMAT_PCM_16:
      return 2;
    case SF_FORMAT_PCM_24:
      return 3;
    case SF_FORMAT_PCM_32:
    case SF_FORMAT_FLOAT:
      return 4;
    case SF_FORMAT_DOUBLE:
      return 8;
    default:
      return 0;
  }
}

}  // namespace earshot
