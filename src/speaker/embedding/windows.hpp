#pragma once

#include "speaker/detection/segmentation.hpp"
#include "speaker/embedding/encoder.hpp"

namespace earshot::speaker {

/// A stretch of one person's speech that is embedded.
struct Window {
  Frames frames;
  float seconds = 0;  ///< Its share of the speech: less than its length where windows overlap.
};

/// Appends windows of one length, about 1.5 s, that fill `segment` exactly. With `overlapping` each starts
/// half way through the last.
void cover_with_windows(Frames segment, bool overlapping, std::vector<Window>& windows);

/// Covers the speech of lone talkers so, in order. No window crosses a pause, an overlap or a change of
/// speaker.
std::vector<Window> windows_of(const Segmentation& segmentation, bool overlapping);

/// A row for each window, which must be in order. One that starts past the end gets zeros.
Matrix embed_windows(AudioSource& recording, std::span<const Window> windows, const Encoder& encoder,
                     int threads, const Progress& progress);

}  // namespace earshot::speaker
