#pragma once

#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"

namespace earshot {

/// One way to write samples into a pending file, which must outlive it.
class Encoder {
 public:
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  virtual ~Encoder() = default;

  virtual void write(std::span<const float> interleaved) = 0;
  /// Throws unless all has been written.
  virtual void finish() = 0;
};

// `sndfile_format` is the format to write.

std::unique_ptr<Encoder> sndfile_encoder(PendingFile& file, AudioFormat format, int sndfile_format,
                                         const Encoding& like, bool may_pass_4_gb);

/// For MP3, Vorbis and Opus.
std::unique_ptr<Encoder> ffmpeg_encoder(PendingFile& file, AudioFormat format, int sndfile_format,
                                        const Encoding& like);

}  // namespace earshot
