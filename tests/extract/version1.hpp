#pragma once

#include "earshot/core/files.hpp"
#include "nn/weight_file.hpp"

namespace earshot {

/// Writes the shipped extractor as a file of format version 1, which has the same tensors.
inline void write_version1_extractor(const std::filesystem::path& path) {
  nn::WeightFile file = nn::WeightFile::read(EARSHOT_ROOT "/data/extractor.safetensors");
  file.set_format("earshot-extractor", 1);
  write_file(path, file.serialize(nn::Precision::kHalf));
}

}  // namespace earshot
