#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/io/descriptor.hpp"
#include "earshot/core/audio_file.hpp"

namespace earshot {

/// What libsndfile does not tell about a WAV or RF64 file, or cannot on a pipe.
struct WavHeader {
  std::string bytes;                       ///< All that was read: up to the first sample, if it `is_whole`.
  bool is_whole = false;                   ///< False for any other format.
  bool is_pcm = false;                     ///< Integers, floats, µ-law or A-law.
  bool pads_24_bits = false;               ///< To 32, as `arecord -f S24_LE` does.
  std::optional<std::int64_t> data_bytes;  ///< Empty if the writer could not know them.
};

/// `next` returns the next bytes, and fewer than are asked for only at the end.
WavHeader read_wav_header(const std::function<std::string(std::size_t)>& next);
WavHeader read_wav_header(const Descriptor& file);

/// How many of the bytes after the declared data `check_wav_end` needs.
inline constexpr std::size_t kWavEndBytes = 4096;

/// Throws if the bytes after the declared data are more audio, and not tags or padding.
void check_wav_end(const WavHeader& header, std::string_view after);

/// A header whose lengths say "unknown", for samples in libsndfile's format `samples`.
std::string streaming_wav_header(AudioFormat format, int samples, std::uint32_t channel_mask);

}  // namespace earshot
