#include "speaker/architecture.hpp"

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

}  // namespace

ActivityShape ActivityShape::read(const nn::WeightFile& file) {
  file.expect_format(kActivityFormat, kModelVersion);
  return read_sizes(file, kActivitySizes);
}

void ActivityShape::write(nn::WeightFile& file) const { write_sizes(*this, kActivitySizes, file); }

EncoderShape EncoderShape::read(const nn::WeightFile& file) { return read_sizes(file, kEncoderSizes); }

void EncoderShape::write(nn::WeightFile& file) const { write_sizes(*this, kEncoderSizes, file); }

}  // namespace earshot::speaker
