#include "extract/networks/architecture.hpp"

#include "core/check.hpp"
#include "nn/weight_file.hpp"

namespace earshot::extract {
namespace {

constexpr int kMaxWidth = 1024;

template <class Shape>
struct Size {
  const char* key;
  int Shape::* member;
  int limit;
  int least = 1;
};

constexpr std::array<Size<ActivityShape>, 2> kActivitySizes{{
    {"activity.channels", &ActivityShape::channels, kMaxWidth},
    {"activity.stacks", &ActivityShape::stacks, 8},
}};

constexpr std::array<Size<EncoderShape>, 3> kEncoderSizes{{
    {"encoder.channels", &EncoderShape::channels, kMaxWidth},
    {"encoder.blocks", &EncoderShape::blocks, 16},
    {"encoder.embedding", &EncoderShape::embedding, kMaxWidth},
}};

constexpr std::array<Size<ExtractorShape>, 5> kExtractorSizes{{
    {"extractor.channels", &ExtractorShape::channels, kMaxWidth},
    {"extractor.hidden", &ExtractorShape::hidden, kMaxWidth},
    {"extractor.stacks", &ExtractorShape::stacks, 16, 2},
    {"extractor.blocks", &ExtractorShape::blocks, 8},
    {"extractor.filters", &ExtractorShape::filters, kMaxWidth},
}};

constexpr std::array<Size<RefinerShape>, 2> kRefinerSizes{{
    {"refiner.channels", &RefinerShape::channels, 256},
    {"refiner.blocks", &RefinerShape::blocks, 16},
}};

template <class Shape, std::size_t kCount>
Shape read_sizes(const nn::WeightFile& file, const std::array<Size<Shape>, kCount>& sizes) {
  Shape shape;
  for (const auto& size : sizes) shape.*size.member = file.integer(size.key, size.least, size.limit);
  return shape;
}

template <class Shape, std::size_t kCount>
void write_sizes(const Shape& shape, const std::array<Size<Shape>, kCount>& sizes, nn::WeightFile& file) {
  for (const auto& size : sizes) {
    file.metadata[size.key] = std::to_string(in_range(size.key, shape.*size.member, size.least, size.limit));
  }
}

}  // namespace

ActivityShape ActivityShape::read(const nn::WeightFile& file) {
  file.expect_format(kActivityFormat, kModelVersion);
  return read_sizes(file, kActivitySizes);
}

void ActivityShape::write(nn::WeightFile& file) const { write_sizes(*this, kActivitySizes, file); }

EncoderShape EncoderShape::read(const nn::WeightFile& file) { return read_sizes(file, kEncoderSizes); }

void EncoderShape::write(nn::WeightFile& file) const { write_sizes(*this, kEncoderSizes, file); }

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

RefinerShape RefinerShape::read(const nn::WeightFile& file) { return read_sizes(file, kRefinerSizes); }

void RefinerShape::write(nn::WeightFile& file) const { write_sizes(*this, kRefinerSizes, file); }

}  // namespace earshot::extract
