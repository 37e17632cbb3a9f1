#include "diarize/dictionary/scatter.hpp"

#include <boost/math/tools/roots.hpp>
#include <numbers>
#include <numeric>

#include "diarize/hermitian.hpp"
#include "diarize/noise/noise_tracker.hpp"

namespace earshot::diarize {
namespace {

/// A vector this far above the noise counts half.
constexpr float kHalfWeightSnr = 10;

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

ByBin speech_weights(const Observation& frame) {
  const auto microphones = static_cast<float>(frame.features.rows()) / 2;
  return frame.power.array() / (frame.power.array() + kHalfWeightSnr * microphones);
}

Background::Background(const BinAnalyzer& analyzer)
    : analyzer_(analyzer),
      sums_(analyzer.microphones(), analyzer.bins()),
      frames_(ByBin::Zero(analyzer.bins())) {}

void Background::add(AudioSource& recording, int threads, const Progress& progress) {
  const int rate_hz = recording.format().sample_rate_hz;
  // Half of the frames of a minute are plenty for one covariance.
  const int stride = kDisjointStride * (recording.expected_frames() >= 60L * rate_hz ? 2 : 1);
  NoiseTracker tracker(analyzer_.microphones(), analyzer_.bins(), stride * hop_s_for(rate_hz));
  read_frames(recording, {stft_for(rate_hz)}, threads, progress, [&](const Frames& frames) -> HandOn {
    std::vector<Observation> observed;
    for (Features& vectors : analyzer_(frames, stride)) {
      const ByBin power = normalise(vectors);
      observed.push_back({std::move(vectors), power});
    }
    return [&, observed = std::move(observed)] {
      for (const Observation& frame : observed) {
        const ByBin is_noise = tracker.add(frame);
        sums_.add(frame.features, is_noise * frame.power.array() / (tracker.level() + kSilentPower));
        frames_ += is_noise;
      }
    };
  });
}

Whitening Background::whitening() const {
  std::vector<Eigen::MatrixXcf> covariances;
  for (Eigen::Index bin = 0; bin < frames_.size(); ++bin) {
    Eigen::MatrixXcf& covariance = covariances.emplace_back(sums_.at(bin) / (frames_[bin] + 1));
    // Diagonal loading, since a sample covariance of few frames understates its least eigenvalues.
    const float loading = 1e-3F + 0.1F * static_cast<float>(covariance.rows()) / (frames_[bin] + 1);
    covariance.diagonal().array() += loading * covariance.diagonal().real().mean() + 1e-14F;
  }
  return Whitening::of(covariances);
}

Scatter::Scatter(Eigen::Index microphones, Eigen::Index bins)
    : sums_(microphones, bins), weights_(ByBin::Zero(bins)) {}

void Scatter::add(const Observation& frame) {
  const ByBin weights = speech_weights(frame);
  sums_.add(frame.features, weights);
  weights_ += weights;
}

Scatter& Scatter::operator+=(const Scatter& other) {
  sums_ += other.sums_;
  weights_ += other.weights_;
  return *this;
}

Eigen::VectorXf Scatter::signature() const {
  constexpr Eigen::Index kSignatureBins = 4;
  const Matrix& entries = sums_.entries();
  const Eigen::Index groups = entries.cols() / kSignatureBins;
  const float scale = 1 / (kSignatureBins * std::sqrt(static_cast<float>(groups)));
  Eigen::VectorXf means(entries.rows() * groups);
  ByBin excess;
  for (Eigen::Index entry = 0; entry < entries.rows(); ++entry) {
    // Spatially white noise adds only to the diagonal. An entry off it also stands for its conjugate.
    if (entry % (sums_.microphones() + 1) == 0) {
      excess = entries.row(entry).array() - weights_ / static_cast<float>(sums_.microphones());
    } else {
      excess = entries.row(entry) * std::numbers::sqrt2_v<float>;
    }
    const float* bins = excess.data();
    float* to = &means[entry * groups];
    for (Eigen::Index group = 0; group < groups; ++group, bins += kSignatureBins)
      to[group] = std::accumulate(bins, bins + kSignatureBins, 0.F) * scale;
  }
  return means;
}

Watson Scatter::fit() const {
  const Eigen::Index microphones = sums_.microphones();
  Watson watson{Features(2 * microphones, weights_.size()), Eigen::RowVectorXf(weights_.size())};
  for (Eigen::Index bin = 0; bin < weights_.size(); ++bin) {
    const auto [values, vectors] = decompose(sums_.at(bin) / (weights_[bin] + 1e-9F));
    watson.centroids.col(bin) << vectors.rightCols<1>().real(), vectors.rightCols<1>().imag();
    watson.concentrations[bin] = concentration_for(values[microphones - 1], static_cast<int>(microphones));
  }
  return watson;
}

}  // namespace earshot::diarize
