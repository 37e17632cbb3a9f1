#include "core/dsp/downmix.hpp"

#include <utility>

#include "core/dsp/channels.hpp"

namespace earshot {
namespace {

/// The polarities are decided once for so many frames, from every few of them.
constexpr std::size_t kBlockFrames = 4096;
constexpr Eigen::Index kStride = 7;
/// A channel is turned over below the first correlation with those before it, and back above the second.
constexpr float kCancels = -0.7F;
constexpr float kAdds = -0.3F;

void weigh(std::span<const float> interleaved, const Eigen::VectorXf& gains, std::span<float> mono) {
  with_channel_count(static_cast<int>(gains.size()), [&](auto count) {
    const float* __restrict from = interleaved.data();
    const float* __restrict gain = gains.data();
    for (std::size_t frame = 0; frame < mono.size(); ++frame) {
      float sum = 0;
      for (std::size_t channel = 0; channel < count; ++channel)
        sum += gain[channel] * from[frame * count + channel];
      mono[frame] = sum / static_cast<float>(count);
    }
  });
}

}  // namespace

Downmix::Downmix(AudioFormat format)
    : format_(format.checked()),
      covariance_(Eigen::MatrixXf::Zero(format.channels, format.channels)),
      signs_(Eigen::VectorXf::Ones(format.channels)) {}

std::span<const float> Downmix::operator()(std::span<const float> interleaved) {
  const std::size_t channels = format_.channels;
  if (channels == 1) return interleaved;
  mono_.resize(interleaved.size() / channels);
  for (std::size_t first = 0; first < mono_.size(); first += kBlockFrames) {
    const std::size_t frames = std::min(kBlockFrames, mono_.size() - first);
    mix(interleaved.subspan(first * channels, frames * channels), std::span(mono_).subspan(first, frames));
  }
  return mono_;
}

Eigen::VectorXf Downmix::polarities() const {
  Eigen::VectorXf signs = signs_;
  float energy = covariance_(0, 0);  // of the sum so far
  for (Eigen::Index channel = 1; channel < signs.size(); ++channel) {
    const float shared = covariance_.col(channel).head(channel).dot(signs.head(channel));
    const float scale = std::sqrt(std::max(energy, 0.F)) * std::sqrt(covariance_(channel, channel));
    if (shared < kCancels * scale) signs[channel] = -1;
    if (shared > kAdds * scale) signs[channel] = 1;
    energy += covariance_(channel, channel) + 2 * signs[channel] * shared;
  }
  return signs;
}

void Downmix::mix(std::span<const float> interleaved, std::span<float> mono) {
  const auto frames = std::ssize(mono);
  const bool starts = covariance_.isZero(0);
  Eigen::MatrixXf some = Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(
      interleaved.data(), (frames + kStride - 1) / kStride, format_.channels, {kStride * format_.channels});
  some.rowwise() -= some.colwise().mean().eval();
  covariance_ *= std::exp(static_cast<float>(-frames) / static_cast<float>(format_.sample_rate_hz));
  covariance_ += some.transpose().lazyProduct(some);

  const Eigen::VectorXf before = std::exchange(signs_, polarities());
  weigh(interleaved, signs_, mono);
  if (starts || before == signs_) return;
  Eigen::ArrayXf faded(frames);
  weigh(interleaved, before - signs_, as_span(faded));
  as_array(mono) += faded * Eigen::ArrayXf::LinSpaced(frames, 1, 0);
}

}  // namespace earshot
