#include <numbers>

#include "core/arrays.hpp"
#include "core/check.hpp"
#include "core/dsp/fft.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/eval/metrics.hpp"

namespace earshot::eval {
namespace {

constexpr int kRateHz = 10000;
constexpr int kFrame = 256;
constexpr int kHop = kFrame / 2;
constexpr int kTransform = 512;
constexpr int kThirdOctaves = 15;
constexpr int kSegmentFrames = 30;
constexpr float kSilentShare = 1e-4F;
constexpr double kClipping = 1 + 5.6234133;  // an SDR of −15 dB

using Frame = Eigen::Array<float, kFrame, 1>;
using Segment = Eigen::Array<double, kThirdOctaves, kSegmentFrames>;

Frame frame_of(const std::vector<float>& samples, Eigen::Index index) {
  static const Frame window =
      (Frame::LinSpaced(1, kFrame) * (std::numbers::pi_v<float> / (kFrame + 1))).sin().square();
  return window * as_array(samples).segment<kFrame>(index * kHop);
}

Eigen::Index frames_in(const std::vector<float>& samples) {
  return std::max<Eigen::Index>((std::ssize(samples) - kFrame + kHop - 1) / kHop, 0);
}

/// A column of band amplitudes for each frame of the signal that the kept frames add up to.
Eigen::ArrayXXd envelopes(const std::vector<float>& samples, const std::vector<Eigen::Index>& kept) {
  std::vector<float> joined((kept.size() + 1) * kHop);
  for (Eigen::Index index = 0; index < std::ssize(kept); ++index)
    as_array(joined).segment<kFrame>(index * kHop) += frame_of(samples, kept[index]);
  const Eigen::Array<int, kThirdOctaves + 1, 1> edges = decltype(edges)::NullaryExpr([](Eigen::Index band) {
    return static_cast<int>(
        std::lround(150 * std::exp2((static_cast<double>(band) - 0.5) / 3) * kTransform / kRateHz));
  });
  RealFft fft(kTransform);
  Eigen::ArrayXXd bands(kThirdOctaves, frames_in(joined));
  for (Eigen::Index index = 0; index < bands.cols(); ++index) {
    as_array(fft.samples()) << frame_of(joined, index), Eigen::ArrayXf::Zero(kTransform - kFrame);
    fft.forward();
    for (int band = 0; band < kThirdOctaves; ++band)
      bands(band, index) =
          as_array(fft.bins()).segment(edges[band], edges[band + 1] - edges[band]).matrix().norm();
  }
  return bands;
}

template <class Array>
Array with_standard_rows(Array values) {
  values.colwise() -= values.rowwise().mean().eval();
  values.colwise() /= (values.matrix().rowwise().norm().array() + 1e-30).eval();
  return values;
}

auto with_standard_columns(const Segment& values) { return with_standard_rows(values.transpose().eval()); }

}  // namespace

std::optional<Intelligibility> intelligibility(std::span<const float> estimate,
                                               std::span<const float> reference, int sample_rate_hz) {
  if (estimate.size() != reference.size())
    fail("the estimate has ", estimate.size(), " samples and the reference ", reference.size(),
         "; they must match");
  const auto at_model_rate = [&](std::span<const float> samples) {
    return resample({{sample_rate_hz, 1}, {samples.begin(), samples.end()}}, kRateHz).samples;
  };
  const std::vector<float> clean = at_model_rate(reference);
  const Eigen::ArrayXf energies = Eigen::ArrayXf::NullaryExpr(
      frames_in(clean), [&](Eigen::Index index) { return frame_of(clean, index).square().sum(); });
  const float threshold = energies.size() == 0 ? 0 : kSilentShare * energies.maxCoeff();
  std::vector<Eigen::Index> kept;
  for (Eigen::Index index = 0; index < energies.size(); ++index) {
    if (energies[index] > threshold) kept.push_back(index);
  }
  const Eigen::ArrayXXd wanted = envelopes(clean, kept);
  const Eigen::ArrayXXd heard = envelopes(at_model_rate(estimate), kept);
  const Eigen::Index segments = wanted.cols() - kSegmentFrames + 1;
  if (segments < 1) return {};
  Intelligibility mean;
  for (Eigen::Index first = 0; first < segments; ++first) {
    const Segment truth = wanted.middleCols<kSegmentFrames>(first);
    const Segment guess = heard.middleCols<kSegmentFrames>(first);
    const Segment levelled =
        guess.colwise() *
        (truth.matrix().rowwise().norm().array() / (guess.matrix().rowwise().norm().array() + 1e-30)).eval();
    const Segment standard = with_standard_rows(truth);
    mean.stoi += (standard * with_standard_rows<Segment>(levelled.min(kClipping * truth))).sum() /
                 static_cast<double>(kThirdOctaves * segments);
    mean.estoi += (with_standard_columns(standard) * with_standard_columns(with_standard_rows(guess))).sum() /
                  static_cast<double>(kSegmentFrames * segments);
  }
  return mean;
}

}  // namespace earshot::eval
