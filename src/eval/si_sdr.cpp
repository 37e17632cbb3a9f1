#include <algorithm>

#include "core/arrays.hpp"
#include "core/check.hpp"
#include "earshot/eval/metrics.hpp"

namespace earshot::eval {

double si_sdr_db(std::span<const float> estimate, std::span<const float> reference) {
  constexpr double kLimitDb = 120;
  if (estimate.size() != reference.size()) {
    fail("the estimate has ", estimate.size(), " samples and the reference ", reference.size(),
         "; they must match");
  }
  const auto guess = as_array(estimate).cast<double>();
  const auto truth = as_array(reference).cast<double>();
  const double truth_energy = truth.square().sum();
  if (truth_energy == 0) fail("the reference is silent, so SI-SDR is not defined");
  const double scale = (guess * truth).sum() / truth_energy;
  if (scale == 0) return -kLimitDb;
  const double ratio = scale * scale * truth_energy / (guess - scale * truth).square().sum();
  return std::clamp(10 * std::log10(ratio), -kLimitDb, kLimitDb);
}

}  // namespace earshot::eval
