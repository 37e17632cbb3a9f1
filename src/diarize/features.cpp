#include "diarize/features.hpp"

#include <Eigen/Cholesky>
#include <numbers>

#include "core/check.hpp"

namespace earshot::diarize {
namespace {

constexpr double kFrameMs = 64;
constexpr double kLowestHz = 250;
constexpr double kHighestHz = 7000;
/// Neighbouring bins under a Hann window say much the same.
constexpr int kBinStride = 3;
/// Stands for the microphones' own noise and mismatch, which whitening must not blow up.
constexpr float kDiagonalLoading = 0.05F;

Eigen::MatrixXf diffuse_whitening(const std::vector<Position>& microphones, float wave_number) {
  const Eigen::Index count = std::ssize(microphones);
  const Eigen::MatrixXf coherence =
      Eigen::MatrixXf::NullaryExpr(count, count, [&](Eigen::Index row, Eigen::Index column) {
        const float phase =
            wave_number * static_cast<float>(distance(microphones[row], microphones[column])) + 1e-6F;
        return std::sin(phase) / phase + (row == column ? kDiagonalLoading : 0);
      });
  return coherence.llt().matrixL().solve(Eigen::MatrixXf::Identity(count, count));
}

}  // namespace

StftShape stft_for(int sample_rate_hz) {
  return StftShape::near(sample_rate_hz, kFrameMs, kFrameMs / 2, Window::kHann);
}

std::vector<int> informative_bins(int sample_rate_hz) {
  const double bin_hz = static_cast<double>(sample_rate_hz) / stft_for(sample_rate_hz).size;
  const double highest_hz = std::min(kHighestHz, 0.47 * sample_rate_hz);
  std::vector<int> bins;
  for (auto bin = static_cast<int>(kLowestHz / bin_hz); bin * bin_hz < highest_hz; bin += kBinStride)
    bins.push_back(bin);
  return bins;
}

FeatureExtractor::FeatureExtractor(AudioFormat format, const MicrophoneArray& array, std::vector<int> bins)
    : array_(array), bins_(std::move(bins)) {
  if (format.checked().channels != array.channels()) {
    fail("the recording has ", format.channels, format.channels == 1 ? " channel" : " channels",
         ", but the array has ", array.channels());
  }
  const double bin_hz = static_cast<double>(format.sample_rate_hz) / stft_for(format.sample_rate_hz).size;
  wave_numbers_ =
      as_array(bins_).cast<float>() * static_cast<float>(2 * std::numbers::pi * bin_hz / kSpeedOfSoundMps);
  const Eigen::Index microphones = std::ssize(array.microphones());
  whitening_.resize(microphones * microphones, wave_numbers_.size());
  for (Eigen::Index bin = 0; bin < wave_numbers_.size(); ++bin) {
    whitening_.col(bin) =
        diffuse_whitening(array.microphones(), wave_numbers_[bin]).reshaped<Eigen::RowMajor>();
  }
  observed_.resize(2 * microphones, wave_numbers_.size());
  features_.resizeLike(observed_);
}

const Features& FeatureExtractor::operator()(std::span<const std::complex<float>> spectrum) {
  const Eigen::Index microphones = observed_.rows() / 2;
  for (Eigen::Index microphone = 0; microphone < microphones; ++microphone) {
    const auto channel =
        spectrum.subspan(array_.microphone_channels()[microphone] * spectrum.size() / array_.channels());
    for (Eigen::Index bin = 0; bin < observed_.cols(); ++bin) {
      observed_(microphone, bin) = channel[bins_[bin]].real();
      observed_(microphones + microphone, bin) = channel[bins_[bin]].imag();
    }
  }
  return whiten_and_normalise();
}

const Features& FeatureExtractor::plane_wave(const Position& direction) {
  const Eigen::Index microphones = observed_.rows() / 2;
  const Position& origin = array_.microphones().front();
  for (Eigen::Index microphone = 0; microphone < microphones; ++microphone) {
    const Position& at = array_.microphones()[microphone];
    const auto lead_m = static_cast<float>((at.x - origin.x) * direction.x + (at.y - origin.y) * direction.y +
                                           (at.z - origin.z) * direction.z);
    observed_.row(microphone) = (wave_numbers_ * lead_m).cos();
    observed_.row(microphones + microphone) = (wave_numbers_ * lead_m).sin();
  }
  return whiten_and_normalise();
}

const Features& FeatureExtractor::whiten_and_normalise() {
  const Eigen::Index microphones = observed_.rows() / 2;
  features_.setZero();
  scale_.setConstant(features_.cols(), 1e-30F);
  for (Eigen::Index row = 0; row < features_.rows(); ++row) {
    const Eigen::Index microphone = row % microphones;
    for (Eigen::Index other = 0; other <= microphone; ++other) {  // the matrices are lower triangular
      features_.row(row) += whitening_.row(microphone * microphones + other)
                                .cwiseProduct(observed_.row(row - microphone + other));
    }
    scale_ += features_.row(row).cwiseAbs2();
  }
  scale_ = scale_.array().rsqrt();
  for (auto row : features_.rowwise()) row.array() *= scale_.array();
  return features_;
}

}  // namespace earshot::diarize
