#include "enhance/amplitude_estimator.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/special_functions/hypergeometric_1F1.hpp>
#include <numbers>

namespace earshot::enhance {
namespace {

constexpr int kReach = 12;
constexpr int kStepsPerUnit = 24;

double blind_factor(double shape, double compression, double root_snr) {
  // Kummer's transformation of ₁F₁(1 − a; 1; −x) gives series with no change of sign, and e⁻ˣ cancels.
  using Double = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const auto moment = [&](double order) {
    return std::tgamma(order) * boost::math::hypergeometric_1F1(order, 1.0, root_snr * root_snr, Double());
  };
  return std::pow(moment(shape + compression / 2) / moment(shape), 1 / compression);
}

/// Γ(a) D₋ₐ(ν) is, but for a factor that cancels, the integral of t^(a−1) exp(−t²/2 − νt) over t > 0.
double sensitive_factor(double shape, double compression, double along_speech) {
  constexpr double kTailSquared = 50;  // the integrand has fallen by e²⁵ at the limits
  const double nu = -std::numbers::sqrt2 * along_speech;
  const double low = std::max(-nu - std::sqrt(kTailSquared), 0.0);
  const double high = -nu + std::sqrt(kTailSquared + std::pow(std::max(nu, 0.0), 2));
  const auto moment = [&](double order) {
    const auto integrand = [&](double root) {  // t = root², which is smooth at 0
      const double t = root * root;
      return std::exp((2 * order - 1) * std::log(root) - t * t / 2 - nu * t);
    };
    return boost::math::quadrature::gauss<double, 30>::integrate(integrand, std::sqrt(low), std::sqrt(high));
  };
  return std::pow(moment(2 * shape + compression) / moment(2 * shape), 1 / compression) / std::numbers::sqrt2;
}

template <class Function>
std::vector<float> tabulate(int first, const Function& function) {
  std::vector<float> table;
  for (int step = first * kStepsPerUnit; step <= kReach * kStepsPerUnit + 1; ++step) {
    table.push_back(static_cast<float>(function(static_cast<double>(step) / kStepsPerUnit)));
  }
  return table;
}

/// Interpolates a table that runs from `first` to `kReach`. Without branches, so that it is vectorised.
template <class Asymptote>
void look_up(const std::vector<float>& table, float first, const Eigen::ArrayXf& inputs,
             Eigen::ArrayXf& outputs, Asymptote asymptote) {
  const auto run = [=](const float* __restrict values, const float* __restrict from, float* __restrict to,
                       Eigen::Index count) {
    for (Eigen::Index i = 0; i < count; ++i) {
      const float x = from[i];
      const float inside = std::min(std::max(first, x), float{kReach});
      const float position = (inside - first) * kStepsPerUnit;
      const int index = static_cast<int>(position);
      to[i] = values[index] + (position - static_cast<float>(index)) * (values[index + 1] - values[index]);
    }
    for (Eigen::Index i = 0; i < count; ++i) {
      const float tabulated = to[i];
      const float beyond = asymptote(from[i]);
      to[i] = std::abs(from[i]) < kReach ? tabulated : beyond;
    }
  };
  run(table.data(), inputs.data(), outputs.data(), outputs.size());
}

}  // namespace

AmplitudeEstimator::AmplitudeEstimator(double shape, double compression)
    : blind_(tabulate(0, [&](double x) { return blind_factor(shape, compression, x); })),
      sensitive_(tabulate(-kReach, [&](double x) { return sensitive_factor(shape, compression, x); })),
      blind_bend_(static_cast<float>(shape - 1 + compression / 4)),
      along_bend_(static_cast<float>(shape - 0.75 + compression / 4)),
      against_bend_(static_cast<float>(shape + (compression + 1) / 4)),
      against_scale_(static_cast<float>(
          std::pow(std::tgamma(2 * shape + compression) / std::tgamma(2 * shape), 1 / compression) / 2)) {}

void AmplitudeEstimator::phase_blind(const Eigen::ArrayXf& root_snr, Eigen::ArrayXf& factor) const {
  look_up(blind_, 0, root_snr, factor, [bend = blind_bend_](float x) { return x + bend / x; });
}

void AmplitudeEstimator::phase_sensitive(const Eigen::ArrayXf& along_speech, Eigen::ArrayXf& factor) const {
  const auto asymptote = [along = along_bend_, against = against_bend_, scale = against_scale_](float x) {
    const bool is_along = x > 0;
    return (is_along ? x * x + along : -scale * x) / (is_along ? x : x * x + against);
  };
  look_up(sensitive_, -kReach, along_speech, factor, asymptote);
}

}  // namespace earshot::enhance
