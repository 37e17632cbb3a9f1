#pragma once

#include "earshot/core/audio_source.hpp"

namespace earshot {

/// Reads a source in blocks of up to 250 ms, or 10 ms if it is live, and reports the progress between them.
class BlockReader {
 public:
  /// Both must outlive it.
  BlockReader(AudioSource& source, const Progress& progress);

  /// Reads a block of at most `most` samples into `buffer`, which grows as needed, from sample `from` on. It
  /// is empty at the end. Throws `Cancelled` if the progress callback says so.
  std::span<const float> read(std::vector<float>& buffer, std::size_t from = 0, std::size_t most = SIZE_MAX);
  /// Reads up to sample `to` of the buffer, or to the end, and returns the buffer as far as it is filled.
  std::span<const float> fill(std::vector<float>& buffer, std::size_t from, std::size_t to);

 private:
  AudioSource& source_;
  const Progress& progress_;
  std::size_t block_samples_;
  double all_samples_;
  std::size_t done_samples_ = 0;
  bool has_ended_ = false;
};

}  // namespace earshot
