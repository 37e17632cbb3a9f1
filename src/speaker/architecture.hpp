#pragma once

namespace earshot::nn {
struct WeightFile;
}

namespace earshot::speaker {

inline constexpr int kModelVersion = 1;
inline constexpr const char* kEncoderFormat = "earshot-speaker-encoder";
inline constexpr const char* kSpeakerModelFormat = "earshot-speaker-model";
inline constexpr const char* kExtractorFormat = "earshot-extractor";
inline constexpr const char* kActivityFormat = "earshot-activity";

/// Whether `file` is a steering encoder or an extractor of version 1, whose encoder also tells speakers
/// apart.
bool serves_as_speaker_model(const nn::WeightFile& file);

struct ActivityShape {
  static constexpr int kBlocks = 5;  ///< In each stack. Their dilations double from 1.
  int channels = 96;
  int stacks = 2;

  /// How many steps the network looks each way.
  [[nodiscard]] int reach() const { return stacks * ((1 << kBlocks) - 1); }

  static ActivityShape read(const nn::WeightFile& file);
  void write(nn::WeightFile& file) const;
};

struct EncoderShape {
  int channels = 192;
  int blocks = 4;
  int embedding = 128;

  static EncoderShape read(const nn::WeightFile& file);
  void write(nn::WeightFile& file) const;
};

struct TrunkShape {
  int channels = 384;  ///< A multiple of `nn::kHeadWidth`.
  int layers = 2;

  [[nodiscard]] int outputs() const { return (layers + 1) * channels; }

  static TrunkShape read(const nn::WeightFile& file);
  void write(nn::WeightFile& file) const;
};

}  // namespace earshot::speaker
