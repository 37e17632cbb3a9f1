#include "speaker/architecture.hpp"

#include "nn/layers.hpp"
#include "nn/sizes.hpp"

namespace earshot::speaker {
namespace {

using nn::kMaxWidth;
using nn::Size;

constexpr std::array<Size<ActivityShape>, 2> kActivitySizes{{
    {"activity.channels", &ActivityShape::channels, kMaxWidth},
    {"activity.stacks", &ActivityShape::stacks, 8},
}};

constexpr std::array<Size<EncoderShape>, 3> kEncoderSizes{{
    {"encoder.channels", &EncoderShape::channels, kMaxWidth},
    {"encoder.blocks", &EncoderShape::blocks, 16},
    {"encoder.embedding", &EncoderShape::embedding, kMaxWidth},
}};

constexpr std::array<Size<TrunkShape>, 2> kTrunkSizes{{
    {"trunk.channels", &TrunkShape::channels, 512},
    {"trunk.layers", &TrunkShape::layers, 6, 0},
}};

TrunkShape in_whole_heads(TrunkShape shape) {
  if (shape.channels % nn::kHeadWidth != 0)
    fail("trunk.channels is ", shape.channels, "; it must be a multiple of ", nn::kHeadWidth);
  return shape;
}

}  // namespace

bool serves_as_speaker_model(const nn::WeightFile& file) {
  if (!file.metadata.contains("format")) return false;
  const std::string& format = file.text("format");
  return (format == kEncoderFormat || format == kExtractorFormat) && file.text("version") == "1";
}

ActivityShape ActivityShape::read(const nn::WeightFile& file) {
  file.expect_format(kActivityFormat, kModelVersion);
  return read_sizes(file, kActivitySizes);
}

void ActivityShape::write(nn::WeightFile& file) const { write_sizes(*this, kActivitySizes, file); }

EncoderShape EncoderShape::read(const nn::WeightFile& file) { return read_sizes(file, kEncoderSizes); }

void EncoderShape::write(nn::WeightFile& file) const { write_sizes(*this, kEncoderSizes, file); }

TrunkShape TrunkShape::read(const nn::WeightFile& file) {
  file.expect_format(kSpeakerModelFormat, kModelVersion);
  return in_whole_heads(read_sizes(file, kTrunkSizes));
}

void TrunkShape::write(nn::WeightFile& file) const { write_sizes(in_whole_heads(*this), kTrunkSizes, file); }

}  // namespace earshot::speaker
