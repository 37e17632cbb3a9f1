#include "speaker/embedding/cam_plus_plus.hpp"

#include <optional>

#include "core/check.hpp"
#include "nn/eigen_backend.hpp"
#include "nn/pinned_weights.hpp"
#include "speaker/features/mel.hpp"

namespace earshot::speaker {
namespace {

using Backend = nn::EigenBackend;
using Eigen::Index;
using nn::PackedLinear;
using nn::PinnedWeights;

constexpr Index kMaps = 32;
constexpr Index kGrowth = 32;
constexpr Index kBottleneck = 128;
constexpr Index kEmbedding = 192;

/// A batch norm at inference: a gain and a bias for each channel.
struct BatchNorm {
  BatchNorm(const PinnedWeights& weights, const std::string& name, Index channels, bool is_affine = true)
      : gain((weights.matrix(name + ".running_var", 1, channels).array() + 1e-5F).rsqrt()) {
    if (is_affine) gain.array() *= weights.matrix(name + ".weight", 1, channels).array();
    bias = -weights.matrix(name + ".running_mean", 1, channels).cwiseProduct(gain);
    if (is_affine) bias += weights.matrix(name + ".bias", 1, channels);
  }

  /// The product with `weight`, and then this.
  [[nodiscard]] PackedLinear after(const Matrix& weight) const { return {weight * gain.asDiagonal(), bias}; }

  /// This and a ReLU, of as many of the first channels as it has.
  [[nodiscard]] Matrix rectified(const Matrix& steps) const {
    return ((steps.leftCols(gain.size()).array().rowwise() * gain.array()).rowwise() + bias.array()).max(0);
  }

  Eigen::RowVectorXf gain;
  Eigen::RowVectorXf bias;
};

PackedLinear without_bias(const Matrix& weight) { return {weight, Matrix::Zero(1, weight.cols())}; }

/// A square convolution over frequency and time, with its batch norm. A row holds one frame's maps, band
/// after band.
class Convolution2d {
 public:
  Convolution2d(const PinnedWeights& weights, const std::string& name, const std::string& norm, Index inputs,
                int size, int band_stride)
      : inputs_(inputs),
        over_bands_{.count = size, .stride = band_stride, .padding = size / 2},
        product_(BatchNorm(weights, norm, kMaps)
                     .after(weights.convolution(name + ".weight", kMaps, inputs, Index{size} * size))) {}

  Matrix operator()(const Matrix& frames) const {
    const Index bands = frames.cols() / inputs_;
    const Index size = over_bands_.count;
    Matrix output(frames.rows(), over_bands_.outputs(bands) * kMaps);
    Matrix around(bands, size * inputs_);  // each band's maps in the frames around one
    for (Index frame = 0; frame < frames.rows(); ++frame) {
      around.setZero();
      for (Index tap = 0; tap < size; ++tap) {
        const Index source = frame + tap - size / 2;
        if (source >= 0 && source < frames.rows())
          around.middleCols(tap * inputs_, inputs_) =
              Eigen::Map<const Matrix>(&frames(source, 0), bands, inputs_);
      }
      const Matrix patches = Backend::unfold(around, over_bands_);
      product_.apply(as_span(patches), as_span(output).subspan(frame * output.cols(), output.cols()));
    }
    return output;
  }

 private:
  Index inputs_;
  nn::Taps over_bands_;
  PackedLinear product_;
};

class ResidualBlock {
 public:
  ResidualBlock(const PinnedWeights& weights, const std::string& name, int band_stride)
      : first_(weights, name + ".conv1", name + ".bn1", kMaps, 3, band_stride),
        second_(weights, name + ".conv2", name + ".bn2", kMaps, 3, 1) {
    if (band_stride > 1)
      shortcut_.emplace(weights, name + ".shortcut.0", name + ".shortcut.1", kMaps, 1, band_stride);
  }

  Matrix operator()(const Matrix& frames) const {
    return Backend::relu(
        Backend::add(second_(Backend::relu(first_(frames))), shortcut_ ? (*shortcut_)(frames) : frames));
  }

 private:
  Convolution2d first_;
  Convolution2d second_;
  std::optional<Convolution2d> shortcut_;
};

/// A densely connected TDNN layer, with context-aware masking.
class DenseLayer {
 public:
  DenseLayer(const PinnedWeights& weights, const std::string& name, Index inputs, int dilation)
      : norm_(weights, name + ".nonlinear1.batchnorm", inputs),
        bottleneck_(BatchNorm(weights, name + ".nonlinear2.batchnorm", kBottleneck)
                        .after(weights.convolution(name + ".linear1.weight", kBottleneck, inputs, 1))),
        local_(without_bias(
            weights.convolution(name + ".cam_layer.linear_local.weight", kGrowth, kBottleneck, 3))),
        squeeze_(biased(weights, name + ".cam_layer.linear1", kBottleneck, kBottleneck / 2)),
        excite_(biased(weights, name + ".cam_layer.linear2", kBottleneck / 2, kGrowth)),
        taps_{.dilation = dilation, .padding = dilation} {}

  /// Fills the `kGrowth` channels that follow those that it reads.
  void extend(Matrix& steps) const {
    constexpr Index kSegmentSteps = 100;
    const Matrix hidden = Backend::relu(Backend::linear(norm_.rectified(steps), bottleneck_));
    const Matrix local = Backend::linear(Backend::unfold(hidden, taps_), local_);
    const auto mean_of = [&](Index first, Index count) -> Matrix {
      return Eigen::RowVectorXf::Constant(count, 1 / static_cast<float>(count)) *
             hidden.middleRows(first, count);
    };
    for (Index first = 0; first < steps.rows(); first += kSegmentSteps) {
      const Index count = std::min(kSegmentSteps, steps.rows() - first);
      const Matrix context = mean_of(0, steps.rows()) + mean_of(first, count);
      const Matrix mask =
          Backend::sigmoid(Backend::linear(Backend::relu(Backend::linear(context, squeeze_)), excite_));
      steps.block(first, norm_.gain.size(), count, kGrowth) =
          Backend::multiply(local.middleRows(first, count), mask);
    }
  }

 private:
  static PackedLinear biased(const PinnedWeights& weights, const std::string& name, Index inputs,
                             Index outputs) {
    return {weights.convolution(name + ".weight", outputs, inputs, 1),
            weights.matrix(name + ".bias", 1, outputs)};
  }

  BatchNorm norm_;
  PackedLinear bottleneck_;
  PackedLinear local_;
  PackedLinear squeeze_;
  PackedLinear excite_;
  nn::Taps taps_;
};

/// Dense layers, and a transition that halves their channels.
class DenseBlock {
 public:
  DenseBlock(const PinnedWeights& weights, const std::string& number, Index inputs, int layers, int dilation)
      : channels_(inputs + layers * kGrowth),
        norm_(weights, "xvector.transit" + number + ".nonlinear.batchnorm", channels_),
        transition_(without_bias(weights.convolution("xvector.transit" + number + ".linear.weight",
                                                     channels_ / 2, channels_, 1))) {
    for (int layer = 0; layer < layers; ++layer)
      layers_.emplace_back(weights, "xvector.block" + number + ".tdnnd" + std::to_string(layer + 1),
                           inputs + layer * kGrowth, dilation);
  }

  Matrix operator()(const Matrix& input) const {
    Matrix steps(input.rows(), channels_);
    steps.leftCols(input.cols()) = input;
    for (const DenseLayer& layer : layers_) layer.extend(steps);
    return Backend::linear(norm_.rectified(steps), transition_);
  }

 private:
  Index channels_;
  std::vector<DenseLayer> layers_;
  BatchNorm norm_;
  PackedLinear transition_;
};

class CamPlusPlus final : public Encoder {
 public:
  explicit CamPlusPlus(const PinnedWeights& weights)
      : first_(weights, "head.conv1", "head.bn1", 1, 3, 1),
        residual_{{weights, "head.layer1.0", 2},
                  {weights, "head.layer1.1", 1},
                  {weights, "head.layer2.0", 2},
                  {weights, "head.layer2.1", 1}},
        last_(weights, "head.conv2", "head.bn2", kMaps, 3, 2),
        tdnn_(BatchNorm(weights, "xvector.tdnn.nonlinear.batchnorm", kBottleneck)
                  .after(by_tap_and_band(weights))),
        dense_{
            {weights, "1", kBottleneck, 12, 1}, {weights, "2", 256, 24, 2}, {weights, "3", kPooled, 16, 2}},
        norm_(weights, "xvector.out_nonlinear.batchnorm", kPooled),
        embed_(BatchNorm(weights, "xvector.dense.nonlinear.batchnorm", kEmbedding, false)
                   .after(weights.convolution("xvector.dense.linear.weight", kEmbedding, 2 * kPooled, 1))) {}

  [[nodiscard]] int dimensions() const override { return kEmbedding; }

  [[nodiscard]] Eigen::RowVectorXf embed(std::span<const float> window) const override {
    Matrix steps = Backend::relu(first_(kaldi_log_mel(window)));
    for (const ResidualBlock& block : residual_) steps = block(steps);
    steps = Backend::unfold(Backend::relu(last_(steps)), {.count = kTdnnTaps, .stride = 2, .padding = 2});
    steps = Backend::relu(Backend::linear(steps, tdnn_));
    for (const DenseBlock& block : dense_) steps = block(steps);
    Matrix moments = Backend::statistics(norm_.rectified(steps));
    const auto count = static_cast<float>(steps.rows());
    moments.rightCols(kPooled) *= std::sqrt(count / (count - 1));  // the unbiased deviation
    return Backend::linear(moments, embed_).normalized();
  }

 private:
  static constexpr int kTdnnTaps = 5;
  static constexpr Index kPooled = 512;

  /// The file has a tap's inputs by map and band, and the frames have them by band and map.
  static Matrix by_tap_and_band(const PinnedWeights& weights) {
    constexpr Index kLastBands = kMelBands / 8;
    constexpr Index kInputs = kMaps * kLastBands;
    Matrix weight = weights.convolution("xvector.tdnn.linear.weight", kBottleneck, kInputs, kTdnnTaps);
    for (Index first = 0; first < weight.rows(); first += kInputs)
      weight.middleRows(first, kInputs) =
          nn::in_unfolded_order(weight.middleRows(first, kInputs), kLastBands);
    return weight;
  }

  Convolution2d first_;
  std::vector<ResidualBlock> residual_;
  Convolution2d last_;
  PackedLinear tdnn_;
  std::vector<DenseBlock> dense_;
  BatchNorm norm_;
  PackedLinear embed_;
};

}  // namespace

std::unique_ptr<Encoder> load_cam_plus_plus(std::string_view bytes) {
  constexpr std::string_view kSha256 = "92f29b94e6948786a26778c9e302525d185bb08c8b9f5252ed98776902840199";
  if (nn::sha256_of(bytes) != kSha256)
    fail("the only PyTorch file that Earshot reads is CAM++'s campplus_cn_en_common.pt, with the SHA-256 ",
         kSha256);
  return std::make_unique<CamPlusPlus>(PinnedWeights::from_torch(bytes));
}

}  // namespace earshot::speaker
