#include "diarize/features.hpp"

#include "diarize/hermitian.hpp"

namespace earshot::diarize {
namespace {

constexpr double kFrameMs = 64;
constexpr double kLowestHz = 250;
constexpr double kHighestHz = 7000;
/// Neighbouring bins under a Hann window say much the same.
constexpr int kBinStride = 3;

double bin_hz_for(int sample_rate_hz) {
  return static_cast<double>(sample_rate_hz) / stft_for(sample_rate_hz).size;
}

}  // namespace

StftShape stft_for(int sample_rate_hz) {
  return StftShape::near(sample_rate_hz, kFrameMs, kFrameMs / 2, Window::kHann);
}

double hop_s_for(int sample_rate_hz) {
  return static_cast<double>(stft_for(sample_rate_hz).hop) / sample_rate_hz;
}

std::vector<int> informative_bins(int sample_rate_hz) {
  const double bin_hz = bin_hz_for(sample_rate_hz);
  const double highest_hz = std::min(kHighestHz, 0.47 * sample_rate_hz);
  std::vector<int> bins;
  for (auto bin = static_cast<int>(kLowestHz / bin_hz); bin * bin_hz < highest_hz; bin += kBinStride)
    bins.push_back(bin);
  return bins;
}

Eigen::ArrayXf frequencies_hz(const std::vector<int>& bins, int sample_rate_hz) {
  return as_array(bins).cast<float>() * static_cast<float>(bin_hz_for(sample_rate_hz));
}

Eigen::VectorXcf vector_at(const Features& features, Eigen::Index bin) {
  Eigen::VectorXcf vector(features.rows() / 2);
  vector.real() = features.col(bin).head(vector.size());
  vector.imag() = features.col(bin).tail(vector.size());
  return vector;
}

BinPicker::BinPicker(int channels, std::vector<int> microphone_channels, std::vector<int> bins)
    : channels_(channels),
      microphone_channels_(std::move(microphone_channels)),
      bins_(std::move(bins)),
      observed_(2 * microphone_channels_.size(), bins_.size()) {}

const Features& BinPicker::operator()(std::span<const std::complex<float>> spectrum) {
  const Eigen::Index microphones = observed_.rows() / 2;
  for (Eigen::Index microphone = 0; microphone < microphones; ++microphone) {
    const auto channel = spectrum.subspan(microphone_channels_[microphone] * spectrum.size() / channels_);
    for (Eigen::Index bin = 0; bin < observed_.cols(); ++bin) {
      observed_(microphone, bin) = channel[bins_[bin]].real();
      observed_(microphones + microphone, bin) = channel[bins_[bin]].imag();
    }
  }
  return observed_;
}

Whitening Whitening::of(const std::vector<Eigen::MatrixXcf>& covariances) {
  const Eigen::Index microphones = covariances.front().rows();
  Whitening whitening{Matrix(microphones * microphones, covariances.size()),
                      Matrix(microphones * microphones, covariances.size())};
  for (Eigen::Index bin = 0; bin < std::ssize(covariances); ++bin) {
    const Eigen::MatrixXcf inverse = whitening_matrix(covariances[bin]);
    whitening.real.col(bin) = inverse.real().reshaped<Eigen::RowMajor>();
    whitening.imaginary.col(bin) = inverse.imag().reshaped<Eigen::RowMajor>();
  }
  if (whitening.imaginary.isZero(0)) whitening.imaginary.resize(0, 0);
  return whitening;
}

const Features& FeatureExtractor::operator()(const Features& observed) {
  const Eigen::Index microphones = observed.rows() / 2;
  features_.setZero(observed.rows(), observed.cols());
  power_.setConstant(observed.cols(), 1e-30F);
  for (Eigen::Index microphone = 0; microphone < microphones; ++microphone) {
    auto real = features_.row(microphone);
    auto imaginary = features_.row(microphones + microphone);
    for (Eigen::Index other = 0; other <= microphone; ++other) {
      const Eigen::Index entry = microphone * microphones + other;
      real += whitening_.real.row(entry).cwiseProduct(observed.row(other));
      imaginary += whitening_.real.row(entry).cwiseProduct(observed.row(microphones + other));
      if (whitening_.imaginary.size() == 0) continue;
      real -= whitening_.imaginary.row(entry).cwiseProduct(observed.row(microphones + other));
      imaginary += whitening_.imaginary.row(entry).cwiseProduct(observed.row(other));
    }
    power_ += real.cwiseAbs2() + imaginary.cwiseAbs2();
  }
  scale_ = power_.array().rsqrt();
  for (auto row : features_.rowwise()) row.array() *= scale_.array();
  return features_;
}

}  // namespace earshot::diarize
