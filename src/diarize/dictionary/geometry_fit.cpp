#include "diarize/dictionary/geometry_fit.hpp"

#include "diarize/dictionary/dictionary.hpp"
#include "diarize/dictionary/scatter.hpp"

namespace earshot::diarize {

void GeometryFit::add(const Observation& frame, const Likelihoods& likelihoods) {
  const Eigen::Index microphones = frame.features.rows() / 2;
  // At low frequencies, any geometry of about the right size fits.
  const Eigen::Index bins = frame.features.cols() * 3 / 4;
  const ByBin weights = speech_weights(frame).tail(bins);
  const float chance = 1 / static_cast<float>(microphones);
  const float total = weights.sum() + kSilentPower;
  const auto share = [&](float sum) { return std::max((sum / total - chance) / (1 - chance), 0.F); };
  const Projection on_neighbour(frame.features.rightCols(bins + 1).leftCols(bins),
                                frame.features.rightCols(bins));
  const float expected = std::sqrt(share((on_neighbour.power() * weights).sum()));
  const float concentration = plane_wave_concentration(microphones);
  const auto log_normaliser =
      static_cast<float>(watson_log_normaliser(static_cast<int>(microphones), concentration));
  float best = 0;
  for (Eigen::Index direction = 0; direction + 1 < likelihoods.cols(); ++direction) {
    best = std::max(
        best,
        (weights.transpose() * (likelihoods.col(direction).tail(bins).array().log() + log_normaliser)).sum() /
            concentration);
  }
  // Clear speech from one place counts most.
  const double weight = total / static_cast<float>(bins) * expected * expected;
  expected_ += weight * expected;
  matched_ += weight * share(best);
}

bool GeometryFit::fits() const {
  constexpr double kMinEvidence = 0.5;
  // The right geometry reaches 0.7 or more, and one of half or twice the size about 0.2 to 0.6.
  constexpr double kMinMatch = 0.6;
  return expected_ < kMinEvidence || matched_ > kMinMatch * expected_;
}

}  // namespace earshot::diarize
