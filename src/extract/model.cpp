#include "extract/model.hpp"

#include "core/file_errors.hpp"
#include "earshot/core/files.hpp"

namespace earshot::embedded {
std::string_view extractor();
}

namespace earshot::extract {
namespace {

std::shared_ptr<const Model::Impl> parse(std::string_view bytes) {
  nn::WeightFile file = nn::WeightFile::parse(bytes);
  file.expect_format(kExtractorFormat, kModelVersion);
  return std::make_shared<const Model::Impl>(std::move(file));
}

const std::shared_ptr<const Model::Impl>& built_in() {
  static const auto model = parse(embedded::extractor());
  return model;
}

}  // namespace

Model::Impl::Impl(nn::WeightFile file)
    : shape(ExtractorShape::read(file)),
      encoder(file, EncoderShape::read(file)),
      network(make_network<nn::EigenBackend>(file, shape, EncoderShape::read(file).embedding)) {}

Model::Model() : impl_(built_in()) {}

Model::Model(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  impl_ = naming(path, [&] { return parse(bytes); });
}

}  // namespace earshot::extract
