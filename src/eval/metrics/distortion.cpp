#include <Eigen/Cholesky>
#include <algorithm>
#include <utility>

#include "core/arrays.hpp"
#include "core/check.hpp"
#include "earshot/eval/metrics.hpp"
#include "eval/metrics/assignment.hpp"

namespace earshot::eval {
namespace {

constexpr double kLimitDb = 120;
constexpr Eigen::Index kTaps = 512;

double reference_energy(std::span<const float> estimate, std::span<const float> reference) {
  if (estimate.size() != reference.size()) {
    fail("the estimate has ", estimate.size(), " samples and the reference ", reference.size(),
         "; they must match");
  }
  const double energy = as_array(reference).cast<double>().square().sum();
  if (energy == 0) fail("the reference is silent, so SDR is not defined");
  return energy;
}

double ratio_db(double signal, double distortion) {
  return signal <= 0 ? -kLimitDb
                     : std::clamp(10 * std::log10(signal / std::max(distortion, 0.0)), -kLimitDb, kLimitDb);
}

/// Of `later` with `reference` at each delay.
Eigen::VectorXd correlation(std::span<const float> later, std::span<const float> reference) {
  constexpr std::size_t kBlock = 2048;
  Eigen::VectorXd sums = Eigen::VectorXd::Zero(kTaps);
  Eigen::VectorXd ahead(kBlock + kTaps);
  for (std::size_t at = 0; at < reference.size(); at += kBlock) {
    const Eigen::VectorXd block =
        as_array(reference.subspan(at, std::min(kBlock, reference.size() - at))).cast<double>();
    const auto rest = as_array(later.subspan(at, std::min<std::size_t>(ahead.size(), later.size() - at)));
    ahead.setZero().head(rest.size()) = rest.cast<double>();
    for (Eigen::Index delay = 0; delay < kTaps; ++delay)
      sums[delay] += block.dot(ahead.segment(delay, block.size()));
  }
  return sums;
}

}  // namespace

double si_sdr_db(std::span<const float> estimate, std::span<const float> reference) {
  const double truth_energy = reference_energy(estimate, reference);
  const auto guess = as_array(estimate).cast<double>();
  const auto truth = as_array(reference).cast<double>();
  const double scale = (guess * truth).sum() / truth_energy;
  return ratio_db(scale * scale * truth_energy, (guess - scale * truth).square().sum());
}

double sdr_db(std::span<const float> estimate, std::span<const float> reference) {
  reference_energy(estimate, reference);
  const Eigen::VectorXd own = correlation(reference, reference);
  const Eigen::VectorXd shared = correlation(estimate, reference);
  const Eigen::MatrixXd gram = Eigen::MatrixXd::NullaryExpr(
      kTaps, kTaps, [&](Eigen::Index row, Eigen::Index column) { return own[std::abs(row - column)]; });
  const double explained = shared.dot(gram.ldlt().solve(shared));
  return ratio_db(explained, as_array(estimate).cast<double>().square().sum() - explained);
}

std::vector<std::optional<std::size_t>> match_tracks(
    std::size_t estimates, std::size_t references,
    const std::function<double(std::size_t, std::size_t)>& score) {
  const auto size = static_cast<Eigen::Index>(
      in_range("the number of tracks", std::max(estimates, references), 0, kMaxTracks));
  const std::vector<Eigen::Index> columns = best_assignment(
      Eigen::MatrixXd::NullaryExpr(size, size, [&](Eigen::Index reference, Eigen::Index estimate) {
        return std::cmp_less(reference, references) && std::cmp_less(estimate, estimates)
                   ? score(estimate, reference)
                   : 0;
      }));
  std::vector<std::optional<std::size_t>> matches(references);
  for (std::size_t reference = 0; reference < references; ++reference) {
    if (std::cmp_less(columns[reference], estimates)) matches[reference] = columns[reference];
  }
  return matches;
}

}  // namespace earshot::eval
