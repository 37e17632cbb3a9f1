#include "enhance/model.hpp"

#include "core/io/file_errors.hpp"

namespace earshot::embedded {
std::string_view denoiser();
}

namespace earshot::enhance {
namespace {

const std::shared_ptr<const Model::Impl>& built_in() {
  static const auto model = std::make_shared<const Model::Impl>(nn::WeightFile::view(embedded::denoiser()));
  return model;
}

DenoiserShape upgraded(nn::WeightFile& file) {
  add_treble_bands(file);
  return DenoiserShape::read(file);
}

}  // namespace

Model::Impl::Impl(nn::WeightFile file) : shape(upgraded(file)), network(file, shape) {
  if (shape.ahead_blocks > 0) ahead.emplace(file, shape);
}

Model::Model() : impl_(built_in()) {}

Model::Model(const std::filesystem::path& path)
    : impl_(naming(path, [&] { return std::make_shared<const Impl>(nn::WeightFile::read(path)); })) {}

}  // namespace earshot::enhance
