#include "train/tasks/whisper_trunk.hpp"

#include "core/io/file_errors.hpp"
#include "nn/pinned_weights.hpp"
#include "speaker/embedding/trunk.hpp"

// LayerNorm is RMSNorm of a centred input, then a gain and a bias. So those two go into the next product, and
// each product that adds to the residual stream gets centred outputs, which keeps the stream centred.

namespace earshot::train {
namespace {

/// With a row of `weight` for each input.
struct Affine {
  Matrix weight;
  Matrix bias;
};

class Importer {
 public:
  Importer(nn::WeightFile whisper, nn::WeightFile& start) : whisper_(std::move(whisper)), start_(start) {
    const auto bias = whisper_.tensors.find(kPrefix + std::string("conv1.bias"));
    if (bias == whisper_.tensors.end()) fail("it is not a Whisper model");
    channels_ = static_cast<int>(bias->second.cols());
  }

  [[nodiscard]] int channels() const { return channels_; }

  void convolutions() {
    convolution("conv1", speaker::kMelBands, "trunk.convolution0");
    convolution("conv2", channels_, "trunk.convolution1");
    start_.tensors["trunk.positions"] =
        take("embed_positions.weight", 1500, channels_).topRows(speaker::kMaxTrunkFrames / 2);
  }

  void layer(int number) {
    const std::string from = "layers." + std::to_string(number) + ".";
    const std::string to = "trunk.layer" + std::to_string(number) + ".";
    const Affine queries = linear(from + "self_attn.q_proj", channels_, channels_);
    const Affine values = linear(from + "self_attn.v_proj", channels_, channels_);
    Affine all{Matrix(channels_, 3 * channels_), Matrix(1, 3 * channels_)};
    all.weight << queries.weight, take(from + "self_attn.k_proj.weight", channels_, channels_).transpose(),
        values.weight;
    all.bias << queries.bias, Matrix::Zero(1, channels_), values.bias;
    keep(to + "project", after_norm(from + "self_attn_layer_norm", all));
    keep(to + "gather", centred(linear(from + "self_attn.out_proj", channels_, channels_)));
    keep(to + "widen", after_norm(from + "final_layer_norm", linear(from + "fc1", channels_, 4 * channels_)));
    keep(to + "narrow", centred(linear(from + "fc2", 4 * channels_, channels_)));
  }

 private:
  static constexpr const char* kPrefix = "model.encoder.";

  Matrix take(const std::string& name, int rows, int columns) {
    return whisper_.take(kPrefix + name, rows, columns);
  }

  void keep(const std::string& name, const Affine& layer) {
    start_.tensors[name + ".weight"] = layer.weight;
    start_.tensors[name + ".bias"] = layer.bias;
  }

  Affine linear(const std::string& name, int inputs, int outputs) {
    return {take(name + ".weight", outputs, inputs).transpose(), take(name + ".bias", 1, outputs)};
  }

  void convolution(const std::string& from, int inputs, const std::string& to) {
    const Affine layer = linear(from, 3 * inputs, channels_);
    keep(to, {nn::in_unfolded_order(layer.weight, 3), layer.bias});
  }

  Affine after_norm(const std::string& norm, const Affine& layer) {
    return {take(norm + ".weight", 1, channels_).row(0).asDiagonal() * layer.weight,
            layer.bias + take(norm + ".bias", 1, channels_) * layer.weight};
  }

  static Affine centred(const Affine& layer) {
    return {layer.weight.colwise() - layer.weight.rowwise().mean(), layer.bias.array() - layer.bias.mean()};
  }

  nn::WeightFile whisper_;
  nn::WeightFile& start_;
  int channels_ = 0;
};

}  // namespace

speaker::TrunkShape import_whisper(const std::filesystem::path& whisper, int layers, nn::WeightFile& start) {
  return naming(whisper, [&] {
    Importer importer(nn::WeightFile::read(whisper), start);
    importer.convolutions();
    for (int layer = 0; layer < layers; ++layer) importer.layer(layer);
    return speaker::TrunkShape{importer.channels(), layers};
  });
}

}  // namespace earshot::train
