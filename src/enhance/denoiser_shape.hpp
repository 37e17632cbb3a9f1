#pragma once

namespace earshot::nn {
struct WeightFile;
}

namespace earshot::enhance {

inline constexpr const char* kDenoiserFormat = "earshot-denoiser";
inline constexpr int kDenoiserVersion = 2;

struct DenoiserShape {
  int channels = 192;
  int blocks = 5;
  int ahead_blocks = 0;    ///< Of the stage that looks ahead, if there is one.
  int refiner_blocks = 0;  ///< Of that stage's complex part, if it has one.
  /// A network of version 1 is deaf above 8 kHz, and says nothing of reverberation.
  int version = kDenoiserVersion;

  /// Both check, or set, the file's format too.
  static DenoiserShape read(const nn::WeightFile& file);
  void write(nn::WeightFile& file) const;
};

/// Gives the tensors of a file of version 1 the bands above 8 kHz, as zeros. Leaves any other file alone.
void add_treble_bands(nn::WeightFile& file);

}  // namespace earshot::enhance
