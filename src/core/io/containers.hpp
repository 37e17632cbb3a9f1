#pragma once

#include <sndfile.h>

#include <filesystem>
#include <memory>

namespace earshot {

struct CloseSndfile {
  void operator()(SNDFILE* file) const { sf_close(file); }
};
using Sndfile = std::unique_ptr<SNDFILE, CloseSndfile>;

/// Opens `descriptor`, which stays the caller's. Throws libsndfile's reason if it cannot.
Sndfile open_sndfile(int descriptor, int mode, SF_INFO& info);

/// The libsndfile format in which to write `path`, as near to the format `like` as its extension allows.
int format_for_file(const std::filesystem::path& path, SF_INFO like);

/// The sample format in which to write a stream of WAV, as near to the format `like` as possible.
int samples_for_stream(int like);

/// Whether `format` is WAV, plain or extensible.
inline bool is_wav(int format) {
  return (format & SF_FORMAT_TYPEMASK) == SF_FORMAT_WAV || (format & SF_FORMAT_TYPEMASK) == SF_FORMAT_WAVEX;
}

/// The bytes of one sample of `format`, or 0 if it is compressed in blocks.
int sample_bytes(int format);

}  // namespace earshot
