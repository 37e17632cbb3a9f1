#include "extract/model.hpp"

#include "core/file_errors.hpp"

namespace earshot::embedded {
std::string_view extractor();
}

namespace earshot::extract {
namespace {

std::shared_ptr<const Model::Impl> load(nn::WeightFile file) {
  file.expect_format(kExtractorFormat, kModelVersion);
  return std::make_shared<const Model::Impl>(std::move(file));
}

const std::shared_ptr<const Model::Impl>& built_in() {
  static const auto model = load(nn::WeightFile::view(embedded::extractor()));
  return model;
}

}  // namespace

float similarity_without_chance(float cosine, float first_s, float second_s) {
  constexpr float kChanceS = 1.5F;  // of speech, at which an embedding is half voice and half chance
  return cosine * std::sqrt((1 + kChanceS / first_s) * (1 + kChanceS / second_s));
}

Model::Impl::Impl(nn::WeightFile file)
    : shape(ExtractorShape::read(file)),
      embedding_size(EncoderShape::read(file).embedding),
      encoder(file, EncoderShape::read(file)),
      network(make_network<MaskBackend>(file, shape, embedding_size)) {
  if (shape.front_end == FrontEnd::kStft && RefinerShape::is_in(file))
    refiner.emplace(file, RefinerShape::read(file));
}

Model::Model() : impl_(built_in()) {}

Model::Model(const std::filesystem::path& path)
    : impl_(naming(path, [&] { return load(nn::WeightFile::read(path)); })) {}

}  // namespace earshot::extract
