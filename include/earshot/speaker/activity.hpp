#pragma once

#include <vector>

#include "earshot/core/audio_source.hpp"

namespace earshot::speaker {

/// Whether this build has pyannote's segmentation model. If not, the fast detector serves throughout.
bool has_segmentation_model();

struct Interval {
  double start_s = 0;
  double end_s = 0;

  bool operator==(const Interval&) const = default;
};

/// Both are in order, and disjoint.
struct Activity {
  std::vector<Interval> speech;   ///< Someone talks.
  std::vector<Interval> overlap;  ///< Two or more talk.
};

struct DetectionOptions {
  bool fast = false;  ///< Uses Earshot's own small network alone, without the segmentation model.
  int threads = 1;    ///< The result does not depend on it.
};

/// Voice activity detection (VAD) and overlap detection, on the mean of the channels, from the start. Music,
/// applause and tones are not speech.
Activity detect_speech(AudioSource& recording, const DetectionOptions& options = {},
                       const Progress& progress = {});

}  // namespace earshot::speaker
