#include "extract/model.hpp"

#include "core/io/file_errors.hpp"
#include "earshot/core/files.hpp"

namespace earshot::embedded {
std::string_view extractor();
}

namespace earshot::extract {
namespace {

std::shared_ptr<const Model::Impl> load(nn::WeightFile file, std::size_t hash = 0) {
  file.expect_format(kExtractorFormat, kModelVersion);
  return std::make_shared<const Model::Impl>(std::move(file), hash);
}

const std::shared_ptr<const Model::Impl>& built_in() {
  static const auto model = load(nn::WeightFile::view(embedded::extractor()));
  return model;
}

}  // namespace

Model::Impl::Impl(nn::WeightFile file, std::size_t hash)
    : fingerprint(hash),
      shape(ExtractorShape::read(file)),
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
    const std::string bytes = read_file(path);
    nn::WeightFile file = nn::WeightFile::checked(bytes);
    const bool is_speaker_model = speaker::serves_as_speaker_model(file);
    impl_ = load(std::move(file), std::hash<std::string>()(bytes));
    if (is_speaker_model) speaker_model_ = speaker::Model(path);
    *impl_->networks;  // so that a fault shows now
  });
}

Model Model::with(speaker::Model speaker_model) const {
  Model changed = *this;
  changed.speaker_model_ = std::move(speaker_model);
  return changed;
}

bool Model::operator==(const Model& other) const {
  return impl_->fingerprint == other.impl_->fingerprint && speaker_model_ == other.speaker_model_;
}

}  // namespace earshot::extract
