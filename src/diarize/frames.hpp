#pragma once

#include "diarize/features.hpp"
#include "earshot/core/audio_source.hpp"

// Passes over a whole recording.

namespace earshot::diarize {

/// Reads from the start, and returns the length.
std::int64_t read_frames(AudioSource& recording, StftShape shape, const Progress& progress,
                         const std::function<void(Spectrum)>& on_frame);

/// Those of `channels`, or of all if that is empty, that carry sound: dead and unplugged ones are left out,
/// unless fewer than two would remain. It reads from the start until all have been heard.
std::vector<int> live_channels(AudioSource& recording, std::vector<int> channels = {});

/// Frames spread evenly over a recording of any length.
class FrameSample {
 public:
  void add(const Features& features);
  [[nodiscard]] const std::vector<Features>& frames() const { return frames_; }

 private:
  std::vector<Features> frames_;
  std::int64_t seen_ = 0;
  std::int64_t stride_ = 1;
};

}  // namespace earshot::diarize
