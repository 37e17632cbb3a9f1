#include "core/io/formats/containers.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "core/check.hpp"
#include "core/io/formats/metadata.hpp"
#include "core/text/text.hpp"

namespace earshot {
namespace {

struct Container {
  std::string_view extension;
  int format;
  int best_samples;
};

constexpr std::array<Container, 17> kContainers{{
    {".wav", SF_FORMAT_WAV, SF_FORMAT_FLOAT},
    {".bwf", SF_FORMAT_WAV, SF_FORMAT_FLOAT},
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

const Container* container_for(const std::filesystem::path& path) {
  const auto* found =
      std::ranges::find(kContainers, lower_case(path.extension().string()), &Container::extension);
  return found == kContainers.end() ? nullptr : found;
}

/// Of recordings that are read, but not written.
constexpr std::array<std::string_view, 38> kOtherExtensions{
    ".3g2",  ".3ga", ".3gp",  ".aac",  ".ac3",  ".amr",  ".ape", ".asf", ".avi", ".dss",
    ".eac3", ".flv", ".g722", ".gsm",  ".m2ts", ".m4a",  ".m4b", ".m4v", ".mka", ".mkv",
    ".mov",  ".mp2", ".mp4",  ".mpeg", ".mpg",  ".mpga", ".mts", ".mxf", ".ogv", ".qta",
    ".spx",  ".ts",  ".vob",  ".weba", ".webm", ".wma",  ".wmv", ".wv"};

Sndfile opened(const std::function<SNDFILE*()>& open) {
  static std::mutex mutex;  // the reason for a failure to open is a global of libsndfile
  const std::scoped_lock lock(mutex);
  Sndfile file(open());
  if (!file) fail(sf_strerror(nullptr));
  return file;
}

}  // namespace

bool has_writable_extension(const std::filesystem::path& path) { return container_for(path) != nullptr; }

bool has_audio_extension(const std::filesystem::path& path) {
  return has_writable_extension(path) ||
         std::ranges::count(kOtherExtensions, lower_case(path.extension().string())) > 0;
}

bool is_headerless(const std::filesystem::path& path) {
  const Container* container = container_for(path);
  return container != nullptr && container_of(container->format) == SF_FORMAT_RAW;
}

Sndfile open_sndfile(const Descriptor& file, SF_INFO& info) {
  // libsndfile closes the descriptor of a file that it cannot open even when told not to, so it gets its own.
  return opened([&] { return sf_open_fd(fcntl(file.get(), F_DUPFD_CLOEXEC, 0), SFM_READ, &info, SF_TRUE); });
}

Sndfile open_sndfile(SF_VIRTUAL_IO& io, void* user, int mode, SF_INFO& info) {
  return opened([&] { return sf_open_virtual(&io, mode, &info, user); });
}

int format_for_file(const std::filesystem::path& path, AudioFormat format, const Encoding& like) {
  const int like_container = container_of(like.sndfile_format);
  const int like_samples = samples_of(like.sndfile_format);
  const Container* container = container_for(path);
  if (container == nullptr) {
    if (like.sndfile_format == 0 || has_audio_extension(path))
      fail("the name has no extension of audio that can be written, such as .wav or .flac");
    return like_container == 0 ? SF_FORMAT_WAV | like_samples : like.sndfile_format;
  }
  int chosen = container->format;
  if (chosen == SF_FORMAT_WAV && format.channels > 2 && channel_mask_for(like, format.channels) != 0)
    chosen = SF_FORMAT_WAVEX;
  if (is_wav(chosen) && (like_container == SF_FORMAT_WAVEX || like_container == SF_FORMAT_RF64))
    chosen = like_container;
  const SF_INFO alike{
      .samplerate = format.sample_rate_hz, .channels = format.channels, .format = chosen | like_samples};
  // Block codecs such as ADPCM pad the last block, and would change the length.
  const bool keeps_samples = sample_bytes(like_samples) > 0 && sample_bytes(container->best_samples) > 0 &&
                             container_of(chosen) != SF_FORMAT_RAW && sf_format_check(&alike) != 0;
  if (keeps_samples || (container->extension == ".ogg" && like_samples == SF_FORMAT_OPUS))
    return alike.format;
  return chosen | container->best_samples;
}

int samples_for_stream(int like) {
  const int samples = samples_of(like);
  if (sample_bytes(samples) == 1) return SF_FORMAT_PCM_16;
  return sample_bytes(samples) == 0 ? SF_FORMAT_FLOAT : samples;
}

bool is_lossless(int format) {
  const int samples = samples_of(format);
  return sample_bytes(format) > 0 || (samples >= SF_FORMAT_ALAC_16 && samples <= SF_FORMAT_ALAC_32) ||
         (samples >= SF_FORMAT_DWVW_12 && samples <= SF_FORMAT_DPCM_16);
}

int sample_bytes(int format) {
  switch (samples_of(format)) {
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
