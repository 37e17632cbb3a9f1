#pragma once

namespace earshot::nn {
struct WeightFile;
}

namespace earshot::enhance {

inline constexpr const char* kDenoiserFormat = "earshot-denoiser";
inline constexpr int kDenoiserVersion = 1;

struct DenoiserShape {
  int channels = 192;
  int blocks = 5;

  /// Both check, or set, the file's format too.
  static DenoiserShape read(const nn::WeightFile& file);
  void write(nn::WeightFile& file) const;
};

}  // namespace earshot::enhance
