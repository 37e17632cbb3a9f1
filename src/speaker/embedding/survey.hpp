#pragma once

#include <vector>

#include "core/arrays.hpp"
#include "earshot/core/audio_source.hpp"
#include "nn/eigen_backend.hpp"
#include "speaker/embedding/speaker_encoder.hpp"

namespace earshot::speaker {

inline constexpr int kCellSteps = 8;

/// Up to a quarter of a second in which one person talks.
struct Cell {
  std::int64_t first_step = 0;
  int steps = 0;
  /// Unit embeddings of the speech around it: of half a second, which places a change of speaker, and of
  /// up to two, which tells speakers apart. Neither reaches across a pause or an overlap.
  Eigen::VectorXf narrow;
  Eigen::VectorXf wide;
  int wide_steps = 0;
};

/// What two passes over a recording find out for diarization.
struct Survey {
  double seconds = 0;
  std::vector<std::uint8_t> talkers;  ///< In each step: 0, 1, or 2 for more.
  std::vector<Cell> cells;            ///< In order; they cover the steps with one talker.
};

Survey survey(AudioSource& recording, const SpeakerEncoder<nn::EigenBackend>& encoder, int threads,
              const Progress& progress);

}  // namespace earshot::speaker
