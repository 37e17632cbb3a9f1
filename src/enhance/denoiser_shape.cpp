#include "enhance/denoiser_shape.hpp"

#include "enhance/bands.hpp"
#include "nn/sizes.hpp"
#include "nn/stream_tensor.hpp"

namespace earshot::enhance {
namespace {

using Size = nn::Size<DenoiserShape>;

constexpr int kMaxBlocks = 32;
constexpr std::array kStreamSizes{Size{"denoiser.channels", &DenoiserShape::channels, nn::kMaxStreamChannels},
                                  Size{"denoiser.blocks", &DenoiserShape::blocks, kMaxBlocks}};
constexpr std::array kSizes{kStreamSizes[0], kStreamSizes[1],
                            Size{"ahead.blocks", &DenoiserShape::ahead_blocks, kMaxBlocks, 0},
                            Size{"ahead.refiner.blocks", &DenoiserShape::refiner_blocks, kMaxBlocks, 0}};

}  // namespace

DenoiserShape DenoiserShape::read(const nn::WeightFile& file) {
  file.expect_format(kDenoiserFormat, kDenoiserVersion);
  const int version = file.integer("version", 1, kDenoiserVersion);
  DenoiserShape shape = version == 1 ? nn::read_sizes(file, kStreamSizes) : nn::read_sizes(file, kSizes);
  shape.version = version;
  return shape;
}

void DenoiserShape::write(nn::WeightFile& file) const {
  file.set_format(kDenoiserFormat, version);
  nn::write_sizes(*this, kSizes, file);
}

void add_treble_bands(nn::WeightFile& file) {
  const DenoiserShape shape = DenoiserShape::read(file);
  if (shape.version > 1) return;
  const auto pad = [&](const std::string& name, int rows, int columns, int new_rows, int new_columns) {
    Matrix padded = Matrix::Zero(new_rows, new_columns);
    padded.topLeftCorner(rows, columns) = file.take(name, rows, columns);
    file.tensors[name] = std::move(padded);
  };
  for (const std::string input : {"denoiser.levels", "denoiser.snrs"})
    pad(input + ".weight", Bands::kBelowTreble, shape.channels, Bands::kCount, shape.channels);
  for (const std::string output : {"denoiser.log_snr", "denoiser.level_slope", "denoiser.snr_slope"}) {
    pad(output + ".weight", shape.channels, Bands::kBelowTreble, shape.channels, Bands::kCount);
    pad(output + ".bias", 1, Bands::kBelowTreble, 1, Bands::kCount);
  }
}

}  // namespace earshot::enhance
