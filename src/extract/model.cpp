#include "extract/model.hpp"

#include "core/io/file_errors.hpp"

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

Model::Impl::Impl(nn::WeightFile file)
    : shape(ExtractorShape::read(file)),
      embedding_size(speaker::EncoderShape::read(file).embedding),
      encoder(file, speaker::EncoderShape::read(file)),
      networks([this, rest = std::make_shared<nn::WeightFile>(std::move(file))] {
        MaskNetworks made{make_network<MaskBackend>(*rest, shape, embedding_size)};
        if (shape.front_end == FrontEnd::kStft && RefinerShape::is_in(*rest))
          made.refiner.emplace(*rest, RefinerShape::read(*rest));
        return made;
      }) {}

Model::Model() : impl_(built_in()) {}

Model::Model(const std::filesystem::path& path) {
  naming(path, [&] {
    impl_ = load(nn::WeightFile::read(path));
    *impl_->networks;  // so that a fault shows now
  });
}

}  // namespace earshot::extract
