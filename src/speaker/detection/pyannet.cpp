#include "speaker/detection/pyannet.hpp"

#include "earshot/speaker/activity.hpp"
#include "nn/eigen_backend.hpp"

namespace earshot::embedded {
std::string_view segmentation();
}

namespace earshot::speaker {
namespace {

using Backend = nn::EigenBackend;
using Eigen::Index;

constexpr Index kFilters = 80;
constexpr Index kFilterTaps = 251;
constexpr Index kFilterStride = 10;
constexpr Index kPool = 3;
constexpr Index kPooledTaps = kFilterTaps + (kPool - 1) * kFilterStride;
constexpr Index kChannels = 60;
constexpr int kTaps = 5;
constexpr Index kHidden = 128;
constexpr float kEpsilon = 1e-5F;

/// One product gives the three outputs of each filter that are pooled. It takes in the gain and the bias of
/// the waveform's norm.
nn::PackedLinear pooled_filters(const nn::PinnedWeights& weights) {
  const Matrix filters = weights.convolution("/sincnet/conv1d.0/Concat_2_output_0", kFilters, 1, kFilterTaps);
  Matrix shifted = Matrix::Zero(kPooledTaps, kPool * kFilters);
  for (Index shift = 0; shift < kPool; ++shift)
    shifted.block(shift * kFilterStride, shift * kFilters, kFilterTaps, kFilters) = filters;
  return {shifted * weights.matrix("sincnet.wav_norm1d.weight", 1, 1)(0),
          shifted.colwise().sum() * weights.matrix("sincnet.wav_norm1d.bias", 1, 1)(0)};
}

/// `product` of the frames of `length` values that start every `stride`: a few at a time, which stay in the
/// cache.
template <class Product>
Matrix convolve(std::span<const float> values, Index length, Index stride, Index outputs,
                const Product& product) {
  constexpr Index kCachedRows = 48;
  Matrix steps((std::ssize(values) - length) / stride + 1, outputs);
  for (Index first = 0; first < steps.rows(); first += kCachedRows) {
    const Index rows = std::min(kCachedRows, steps.rows() - first);
    steps.middleRows(first, rows) = product(
        Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(&values[first * stride], rows, length, {stride}));
  }
  return steps;
}

/// The largest of each `kPool` rows of `channels` values.
Matrix max_pool(const Matrix& steps, Index channels) {
  const Eigen::Map<const Matrix> groups(steps.data(), steps.size() / channels / kPool, kPool * channels);
  return groups.leftCols(channels)
      .cwiseMax(groups.middleCols(channels, channels))
      .cwiseMax(groups.rightCols(channels));
}

Matrix leaky_relu(Matrix input) {
  input = input.cwiseMax(0.01F * input);
  return input;
}

Matrix instance_norm(Matrix steps, const Matrix& norm) {
  const auto count = static_cast<float>(steps.rows());
  Eigen::RowVectorXf mean = Eigen::RowVectorXf::Zero(steps.cols());
  Eigen::RowVectorXf energy = mean;
  for (const auto row : steps.rowwise()) mean += row;
  mean /= count;
  for (const auto row : steps.rowwise()) energy += (row - mean).cwiseAbs2();
  const Eigen::RowVectorXf gain = norm.row(0).array() / (energy.array() / count + kEpsilon).sqrt();
  for (auto row : steps.rowwise()) row = (row - mean).cwiseProduct(gain) + norm.row(1);
  return steps;
}

}  // namespace

PyanNet::PyanNet(const nn::PinnedWeights& weights) : filters_(pooled_filters(weights)) {
  for (int layer = 0; layer < 3; ++layer) {
    const std::string number = std::to_string(layer);
    const Index channels = layer == 0 ? kFilters : kChannels;
    norms_.emplace_back(2, channels) << weights.matrix("sincnet.norm1d." + number + ".weight", 1, channels),
        weights.matrix("sincnet.norm1d." + number + ".bias", 1, channels);
    if (layer == 0) continue;
    convolutions_.emplace_back(weights.convolution("sincnet.conv1d." + number + ".weight", kChannels,
                                                   norms_[layer - 1].cols(), kTaps),
                               weights.matrix("sincnet.conv1d." + number + ".bias", 1, kChannels));
  }
  // The export numbered these tensors.
  const auto lstm = [](int number) { return "onnx::LSTM_" + std::to_string(number); };
  for (const int first : {783, 826, 869, 912}) {
    lstms_.emplace_back(
        weights.matrix(lstm(first + 1), 8 * kHidden, lstms_.empty() ? kChannels : 2 * kHidden),
        weights.matrix(lstm(first + 2), 8 * kHidden, kHidden), weights.matrix(lstm(first), 2, 8 * kHidden));
  }
  const auto add_linear = [&](const char* weight, const char* bias, Index inputs, Index outputs) {
    classifier_.emplace_back(weights.matrix(weight, inputs, outputs), weights.matrix(bias, 1, outputs));
  };
  add_linear("onnx::MatMul_915", "linear.0.bias", 2 * kHidden, kHidden);
  add_linear("onnx::MatMul_916", "linear.1.bias", kHidden, kHidden);
  add_linear("onnx::MatMul_917", "classifier.bias", kHidden, kClasses);
}

Matrix PyanNet::sinc_net(std::span<const float> window) const {
  Eigen::ArrayXf samples = as_array(window);
  samples -= samples.mean();
  samples *= 1 / std::sqrt(samples.square().mean() + kEpsilon);
  Matrix steps = convolve(
      as_span(samples), kPooledTaps, kPool * kFilterStride, kFilters,
      [&](const Matrix& frames) { return max_pool(Backend::linear(frames, filters_).cwiseAbs(), kFilters); });
  steps = leaky_relu(instance_norm(std::move(steps), norms_[0]));
  for (std::size_t layer = 0; layer < convolutions_.size(); ++layer) {
    steps = convolve(as_span(steps), kTaps * steps.cols(), steps.cols(), kChannels,
                     [&](const Matrix& frames) { return Backend::linear(frames, convolutions_[layer]); });
    steps = leaky_relu(instance_norm(max_pool(steps, kChannels), norms_[layer + 1]));
  }
  return steps;
}

std::vector<Matrix> PyanNet::operator()(std::span<const std::span<const float>> windows) const {
  const auto count = std::ssize(windows);
  const Index frames = (std::ssize(windows.front()) - kFrameSamples) / kHopSamples + 1;
  Matrix steps(frames * count, kChannels);
  const auto rows_of = [&](Index window) { return steps(Eigen::seqN(window, frames, count), Eigen::all); };
  for (Index window = 0; window < count; ++window) rows_of(window) = sinc_net(windows[window]);
  for (const nn::BidirectionalLstm& lstm : lstms_) steps = lstm(steps, count);
  steps = leaky_relu(Backend::linear(steps, classifier_[0]));
  steps = leaky_relu(Backend::linear(steps, classifier_[1]));
  steps = Backend::softmax(Backend::linear(steps, classifier_[2]));
  std::vector<Matrix> probabilities(count);
  for (Index window = 0; window < count; ++window) probabilities[window] = rows_of(window);
  return probabilities;
}

bool has_segmentation_model() { return !embedded::segmentation().empty(); }

const PyanNet* built_in_pyannet() {
  if (!has_segmentation_model()) return nullptr;
  static const PyanNet network(nn::PinnedWeights::from_onnx(embedded::segmentation()));
  return &network;
}

}  // namespace earshot::speaker
