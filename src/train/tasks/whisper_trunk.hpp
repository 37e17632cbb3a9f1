#pragma once

#include "nn/weight_file.hpp"
#include "speaker/architecture.hpp"

namespace earshot::train {

/// Adds to `start` the tensors of a `speaker::Trunk` that computes what the first `layers` of a Whisper
/// model's encoder do, and returns its shape. `whisper` is a safetensors file with the names of Transformers.
speaker::TrunkShape import_whisper(const std::filesystem::path& whisper, int layers, nn::WeightFile& start);

}  // namespace earshot::train
