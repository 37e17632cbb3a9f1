#include "extract/networks/architecture.hpp"

#include "core/check.hpp"
#include "nn/sizes.hpp"

namespace earshot::extract {
namespace {

using nn::kMaxWidth;
using nn::Size;

constexpr std::array<Size<ExtractorShape>, 5> kExtractorSizes{{
    {"extractor.channels", &ExtractorShape::channels, kMaxWidth},
    {"extractor.hidden", &ExtractorShape::hidden, kMaxWidth},
    {"extractor.stacks", &ExtractorShape::stacks, 16, 2},
    {"extractor.blocks", &ExtractorShape::blocks, 8},
    {"extractor.filters", &ExtractorShape::filters, kMaxWidth},
}};

constexpr std::array<Size<RefinerShape>, 2> kRefinerSizes{{
    {"refiner.channels", &RefinerShape::channels, 256},
    {"refiner.blocks", &RefinerShape::blocks, 32},
}};

constexpr std::array<Size<RefinerShape>, 2> kFullBandSizes{{
    {"refiner.full_band_stages", &RefinerShape::full_band_stages, 8, 0},
    {"refiner.full_band_channels", &RefinerShape::full_band_channels, kMaxWidth},
}};

}  // namespace

ExtractorShape ExtractorShape::read(const nn::WeightFile& file) {
  ExtractorShape shape = read_sizes(file, kExtractorSizes);
  const std::string& name = file.text("extractor.front_end");
  if (name != "stft" && name != "waveform") fail("its front end is ", name, "; it must be stft or waveform");
  shape.front_end = name == "stft" ? FrontEnd::kStft : FrontEnd::kWaveform;
  return shape;
}

void ExtractorShape::write(nn::WeightFile& file) const {
  write_sizes(*this, kExtractorSizes, file);
  file.metadata["extractor.front_end"] = front_end == FrontEnd::kStft ? "stft" : "waveform";
}

bool RefinerShape::is_in(const nn::WeightFile& file) { return file.metadata.contains(kRefinerSizes[0].key); }

RefinerShape RefinerShape::read(const nn::WeightFile& file) {
  RefinerShape shape;
  if (file.metadata.contains(kFullBandSizes[0].key)) shape = read_sizes(file, kFullBandSizes);
  return read_sizes(file, kRefinerSizes, shape);
}

void RefinerShape::write(nn::WeightFile& file) const {
  write_sizes(*this, kRefinerSizes, file);
  write_sizes(*this, kFullBandSizes, file);
}

}  // namespace earshot::extract
