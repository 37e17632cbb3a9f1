#pragma once

#include <string>

#include "core/arrays.hpp"
#include "earshot/core/audio_source.hpp"

namespace earshot::pipeline {

/// A recording of any length, small enough for a web page.
struct Preview {
  double seconds = 0;
  double top_hz = 0;
  Matrix power;  ///< A row for each slice of time, and a column for each band up to `top_hz`.
  double excerpt_start_s = 0;
  double excerpt_end_s = 0;
  std::string excerpt;  ///< An Ogg Vorbis file.
};

/// It reads the recording twice, and hears the mean of the channels.
Preview preview_of(AudioSource& recording, const Progress& progress);

/// A BMP file, from dark at 80 dB below `full_power` to bright.
std::string spectrogram_of(const Preview& preview, float full_power);

}  // namespace earshot::pipeline
