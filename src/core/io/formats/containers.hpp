#pragma once

#include <sndfile.h>

#include <filesystem>
#include <memory>

#include "core/io/descriptor.hpp"
#include "earshot/core/audio_file.hpp"

namespace earshot {

struct CloseSndfile {
  void operator()(SNDFILE* file) const { sf_close(file); }
};
using Sndfile = std::unique_ptr<SNDFILE, CloseSndfile>;

// These throw libsndfile's reason if they cannot open the file.

/// For reading.
Sndfile open_sndfile(const Descriptor& file, SF_INFO& info);
Sndfile open_sndfile(SF_VIRTUAL_IO& io, void* user, int mode, SF_INFO& info);

/// The most bytes of samples that WAV and AIFF hold.
inline constexpr std::int64_t kMax32BitBytes = 0xFFFF0000;

inline int container_of(int format) { return format & SF_FORMAT_TYPEMASK; }
inline int samples_of(int format) { return format & SF_FORMAT_SUBMASK; }

/// The libsndfile format in which to write `path`, as near to `like` as its extension allows.
int format_for_file(const std::filesystem::path& path, AudioFormat format, const Encoding& like);

/// The sample format in which to write a stream of WAV, as near to the format `like` as possible.
int samples_for_stream(int like);

/// Whether `format` is WAV, plain or extensible.
inline bool is_wav(int format) {
  return container_of(format) == SF_FORMAT_WAV || container_of(format) == SF_FORMAT_WAVEX;
}

inline bool holds_floats(int format) {
  return samples_of(format) == SF_FORMAT_FLOAT || samples_of(format) == SF_FORMAT_DOUBLE;
}

/// PCM, with µ-law and A-law, or compressed without loss.
bool is_lossless(int format);

/// The bytes of one sample of `format`, or 0 if it is compressed in blocks.
int sample_bytes(int format);

}  // namespace earshot
