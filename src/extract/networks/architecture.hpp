#pragma once

#include <cstdint>

#include "speaker/architecture.hpp"

namespace earshot::extract {

/// From version 2 on, the encoder in a file only steers the extractor.
inline constexpr int kModelVersion = 2;
using speaker::kExtractorFormat;

enum class FrontEnd : std::uint8_t {
  kStft,      ///< Masks the bands of the core STFT.
  kWaveform,  ///< SpEx+: masks the outputs of three learned filter banks.
};

struct ExtractorShape {
  FrontEnd front_end = FrontEnd::kStft;
  int channels = 256;  ///< Between blocks.
  int hidden = 256;    ///< Within a block, after its gate.
  int stacks = 4;
  int blocks = 4;     ///< In each stack. Their dilations double from 1.
  int filters = 256;  ///< In each filter bank of the waveform front end.

  /// How many steps the stacks look each way.
  [[nodiscard]] int reach() const { return stacks * ((1 << blocks) - 1); }

  static ExtractorShape read(const nn::WeightFile& file);
  void write(nn::WeightFile& file) const;
};

struct RefinerShape {
  int channels = 48;
  int blocks = 6;
  int full_band_stages = 0;  ///< They are spread between the blocks. A file of version 1 has none.
  int full_band_channels = 256;

  bool operator==(const RefinerShape&) const = default;

  /// Whether an extractor's file holds a refiner.
  static bool is_in(const nn::WeightFile& file);
  static RefinerShape read(const nn::WeightFile& file);
  void write(nn::WeightFile& file) const;
};

}  // namespace earshot::extract
