#include "enhance/model.hpp"

#include "core/io/file_errors.hpp"

namespace earshot::embedded {
std::string_view denoiser();
}

namespace earshot::enhance {
namespace {

constexpr int kMaxBlocks = 32;

const std::shared_ptr<const Model::Impl>& built_in() {
  static const auto model = std::make_shared<const Model::Impl>(nn::WeightFile::view(embedded::denoiser()));
  return model;
}

}  // namespace

DenoiserShape DenoiserShape::read(const nn::WeightFile& file) {
  file.expect_format(kDenoiserFormat, kDenoiserVersion);
  return {file.integer("denoiser.channels", 1, nn::kMaxStreamChannels),
          file.integer("denoiser.blocks", 1, kMaxBlocks)};
}

void DenoiserShape::write(nn::WeightFile& file) const {
  file.set_format(kDenoiserFormat, kDenoiserVersion);
  file.metadata["denoiser.channels"] = std::to_string(channels);
  file.metadata["denoiser.blocks"] = std::to_string(blocks);
  read(file);
}

Model::Model() : impl_(built_in()) {}

Model::Model(const std::filesystem::path& path)
    : impl_(naming(path, [&] { return std::make_shared<const Impl>(nn::WeightFile::read(path)); })) {}

}  // namespace earshot::enhance
