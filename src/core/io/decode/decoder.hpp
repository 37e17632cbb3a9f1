#pragma once

#include "core/check.hpp"
#include "earshot/core/audio_file.hpp"

namespace earshot {

/// One way to read a file's samples.
class Decoder : public AudioSource {
 public:
  [[nodiscard]] AudioFormat format() const final { return format_; }
  [[nodiscard]] std::optional<std::int64_t> frames() const final { return frames_; }
  [[nodiscard]] const Encoding& encoding() const { return encoding_; }

 protected:
  /// Call it at the end of the samples.
  void check_all_read(std::int64_t frames_read) const {
    if (frames_read < frames_)
      fail("it is cut short: it holds ", frames_read, " of the ", frames_.value_or(0),
           " frames that its header declares");
  }

  AudioFormat format_;
  std::optional<std::int64_t> frames_;
  Encoding encoding_;
};

}  // namespace earshot
