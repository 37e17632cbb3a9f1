#include "diarize/dictionary/scatter.hpp"

#include <boost/math/tools/roots.hpp>
#include <numbers>
#include <numeric>

#include "diarize/features/frame_sample.hpp"
#include "diarize/hermitian.hpp"

namespace earshot::diarize {
namespace {

constexpr float kQuietShare = 0.45F;
/// A frame is quiet at a bin by its level over this many bins on each side.
constexpr Eigen::Index kQuietReach = 4;
/// A vector this far above the noise counts half.
constexpr float kHalfWeightSnr = 6;

/// Solves d/dκ log ₁F₁(1; M; κ) = `eigenvalue`.
float concentration_for(double eigenvalue, int microphones) {
  const auto excess = [&](double concentration) {
    // That derivative, by Kummer's recurrence.
    return 1 -
           (microphones - 1) * (1 - std::exp(-watson_log_normaliser(microphones, concentration))) /
               concentration -
           eigenvalue;
  };
  constexpr double kLeast = 0.01;
  const float most = max_concentration(microphones);
  if (excess(kLeast) >= 0) return 0;
  if (excess(most) <= 0) return most;
  return static_cast<float>(
      boost::math::tools::bisect(excess, kLeast, double{most}, boost::math::tools::eps_tolerance<double>(10))
          .first);
}

}  // namespace

void Background::add(AudioSource& recording, const BinAnalyzer& analyzer, int threads,
                     const Progress& progress) {
  const StftShape shape = stft_for(recording.format().sample_rate_hz);
  const std::int64_t stride = FrameSample::final_stride(recording.frames().value_or(0) / shape.hop);
  FrameSample sample;
  read_frames(recording, {shape}, threads, progress, [&](const Frames& frames) -> HandOn {
    std::vector<Observation> observed;
    for (const Features& vectors : analyzer(frames, stride)) {
      Eigen::RowVectorXf power = Eigen::RowVectorXf::Constant(vectors.cols(), 1e-30F);
      for (const auto part : vectors.rowwise()) power += part.cwiseAbs2();
      observed.push_back({vectors, power});
    }
    return [&sample, observed = std::move(observed)] {
      for (const Observation& frame : observed) sample.add(frame);
    };
  });
  const Features& first = sample.frames().front().features;
  sums_.resize(first.cols(), Eigen::MatrixXcf::Zero(first.rows() / 2, first.rows() / 2));
  std::vector<const Observation*> sounding;
  for (const Observation& frame : sample.frames()) {
    if (!frame.features.isZero(0)) sounding.push_back(&frame);
  }
  Eigen::ArrayXXf levels(sounding.size(), first.cols());
  for (Eigen::Index frame = 0; frame < levels.rows(); ++frame)
    levels.row(frame) = sounding[frame]->power.array().log().eval();
  std::vector<Eigen::Index> order(sounding.size());
  const auto quiet = static_cast<std::ptrdiff_t>(kQuietShare * static_cast<float>(order.size()));
  for (Eigen::Index bin = 0; bin < first.cols(); ++bin) {
    const Eigen::Index low = std::max<Eigen::Index>(bin - kQuietReach, 0);
    const Eigen::ArrayXf around =
        levels.middleCols(low, std::min(bin + kQuietReach + 1, levels.cols()) - low).rowwise().sum();
    std::iota(order.begin(), order.end(), 0);
    std::ranges::nth_element(order, order.begin() + quiet, {},
                             [&](Eigen::Index frame) { return around[frame]; });
    Eigen::MatrixXf parts(first.rows(), quiet);
    for (Eigen::Index index = 0; index < quiet; ++index)
      parts.col(index) = sounding[order[index]]->features.col(bin);
    const Eigen::MatrixXf products = parts * parts.transpose();
    const Eigen::Index half = first.rows() / 2;
    sums_[bin].real() += products.topLeftCorner(half, half) + products.bottomRightCorner(half, half);
    sums_[bin].imag() += products.bottomLeftCorner(half, half) - products.topRightCorner(half, half);
  }
  frames_ += static_cast<float>(quiet);
}

Whitening Background::whitening() const {
  std::vector<Eigen::MatrixXcf> covariances = sums_;
  for (Eigen::MatrixXcf& covariance : covariances) {
    covariance /= frames_ + 1;
    // Few frames understate the weakest directions.
    const float loading = 1e-3F + 0.1F * static_cast<float>(covariance.rows()) / (frames_ + 1);
    covariance.diagonal().array() += loading * covariance.diagonal().real().mean() + 1e-14F;
  }
  return Whitening::of(covariances);
}

Scatter::Scatter(Eigen::Index microphones, Eigen::Index bins)
    : microphones_(microphones),
      entries_(Matrix::Zero(microphones * microphones, bins)),
      weights_(Eigen::RowVectorXf::Zero(bins)) {}

void Scatter::add(const Observation& frame) {
  const Features& features = frame.features;
  const auto microphones = static_cast<float>(microphones_);
  const Eigen::Array<float, 1, Eigen::Dynamic> weights =
      frame.power.array() / (frame.power.array() + kHalfWeightSnr * microphones);
  const auto real = [&](Eigen::Index microphone) { return features.row(microphone).array(); };
  const auto imaginary = [&](Eigen::Index microphone) {
    return features.row(microphones_ + microphone).array();
  };
  const auto entry = [&](Eigen::Index row, Eigen::Index column) {
    return entries_.row(row * microphones_ + column).array();
  };
  constexpr float kTwo = std::numbers::sqrt2_v<float>;
  for (Eigen::Index row = 0; row < microphones_; ++row) {
    entry(row, row) += weights * (real(row).square() + imaginary(row).square() - 1 / microphones);
    for (Eigen::Index other = 0; other < row; ++other) {
      entry(row, other) += kTwo * weights * (real(row) * real(other) + imaginary(row) * imaginary(other));
      entry(other, row) += kTwo * weights * (imaginary(row) * real(other) - real(row) * imaginary(other));
    }
  }
  weights_.array() += weights;
}

Scatter& Scatter::operator+=(const Scatter& other) {
  entries_ += other.entries_;
  weights_ += other.weights_;
  return *this;
}

Eigen::VectorXf Scatter::signature() const {
  constexpr Eigen::Index kSignatureBins = 4;
  const Eigen::Index groups = entries_.cols() / kSignatureBins;
  const float scale = 1 / (kSignatureBins * std::sqrt(static_cast<float>(groups)));
  Eigen::VectorXf means(entries_.rows() * groups);
  for (Eigen::Index entry = 0; entry < entries_.rows(); ++entry) {
    const float* bins = &entries_(entry, 0);
    float* to = &means[entry * groups];
    for (Eigen::Index group = 0; group < groups; ++group, bins += kSignatureBins)
      to[group] = std::accumulate(bins, bins + kSignatureBins, 0.F) * scale;
  }
  return means;
}

Watson Scatter::fit() const {
  Watson watson{Features(2 * microphones_, entries_.cols()), Eigen::RowVectorXf(entries_.cols())};
  for (Eigen::Index bin = 0; bin < entries_.cols(); ++bin) {
    const Matrix packed =
        entries_.col(bin).reshaped<Eigen::RowMajor>(microphones_, microphones_) / (weights_[bin] + 1e-9F);
    Eigen::MatrixXcf lower(microphones_, microphones_);
    lower.real() = packed / std::numbers::sqrt2_v<float>;
    lower.imag() = packed.transpose() / std::numbers::sqrt2_v<float>;
    lower.diagonal() =
        (packed.diagonal().array() + 1 / static_cast<float>(microphones_)).cast<std::complex<float>>();
    const auto [values, vectors] = decompose(lower);
    watson.centroids.col(bin) << vectors.rightCols<1>().real(), vectors.rightCols<1>().imag();
    watson.concentrations[bin] = concentration_for(values[microphones_ - 1], static_cast<int>(microphones_));
  }
  return watson;
}

}  // namespace earshot::diarize
