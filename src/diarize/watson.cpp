#include "diarize/watson.hpp"

#include <boost/math/special_functions/hypergeometric_1F1.hpp>
#include <utility>

#include "diarize/watson_kernel.hpp"

namespace earshot::diarize {

double watson_log_normaliser(int microphones, double concentration) {
  return std::log(boost::math::hypergeometric_1F1(1.0, static_cast<double>(microphones), concentration));
}

WatsonTable::WatsonTable(const std::vector<Watson>& classes) : classes_(std::ssize(classes)) {
  if (classes.empty()) return;
  const Eigen::Index microphones = classes.front().centroids.rows() / 2;
  const Eigen::Index bins = classes.front().centroids.cols();
  entries_.setZero(2L * kGroup, (bins + kGroup - 1) / kGroup * classes_ * (microphones + 1));
  float concentration = 0;
  float log_normaliser = 0;
  for (Eigen::Index index = 0; index < classes_; ++index) {
    const Watson& watson = classes[index];
    for (Eigen::Index bin = 0; bin < bins; ++bin) {
      if (std::exchange(concentration, watson.concentrations[bin]) != watson.concentrations[bin])
        log_normaliser =
            static_cast<float>(watson_log_normaliser(static_cast<int>(microphones), concentration));
      auto pairs = entries_.block(2 * (bin % kGroup), (bin / kGroup * classes_ + index) * (microphones + 1),
                                  2, microphones + 1);
      for (Eigen::Index row = 0; row < 2 * microphones; ++row)
        pairs(row / microphones, row % microphones) =
            static_cast<std::int16_t>(std::lrint(watson.centroids(row, bin) * kUnitLength));
      pairs.col(microphones) =
          (Eigen::Array2f(concentration, log_normaliser) * kConcentrationScale).rint().cast<std::int16_t>();
    }
  }
}

Likelihoods WatsonTable::evaluate(const Features& features, Isa isa) const {
  Likelihoods likelihoods(features.cols(), classes_ + 1);
  likelihoods.rightCols<1>().setOnes();
  run_kernel<WatsonKernel>(WatsonFrame{features.rows() / 2, features.cols(), classes_, entries_.data(),
                                       features.data(), likelihoods.data()},
                           isa);
  return likelihoods;
}

}  // namespace earshot::diarize
