#include "train/tasks/gaussian_mixture.hpp"

#include <algorithm>

#include "core/check.hpp"

namespace earshot::train {

using enhance::GaussianMixture;

GaussianMixture fit_gaussian_mixture(std::vector<enhance::VoicingFeatures> points) {
  constexpr int kComponents = GaussianMixture::kComponents;
  constexpr int kIterations = 60;
  constexpr double kVarianceFloor = 1e-3;
  if (std::ssize(points) < 10L * kComponents)
    fail("only ", points.size(), " frames have one of the labels; add speech");
  std::ranges::sort(points, {}, [](const enhance::VoicingFeatures& point) { return point[0]; });
  GaussianMixture mixture{};
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    Eigen::Matrix<double, kComponents, 6> moments = Eigen::Matrix<double, kComponents, 6>::Constant(1e-9);
    for (std::size_t i = 0; i < points.size(); ++i) {
      // At the start, each component has an equal slice of the points along the first feature.
      Eigen::Vector<double, kComponents> shares =
          Eigen::Vector<double, kComponents>::Unit(static_cast<int>(i * kComponents / points.size()));
      if (iteration > 0) shares = mixture.densities(points[i]).cast<double>() + 1e-40;
      const double x = points[i][0];
      const double y = points[i][1];
      moments += shares / shares.sum() * Eigen::RowVector<double, 6>(1, x, y, x * x, y * y, x * y);
    }
    for (int component = 0; component < kComponents; ++component) {
      const Eigen::RowVector<double, 6> mean = moments.row(component) / moments(component, 0);
      const Eigen::RowVector<double, 6> fitted(moments(component, 0) / static_cast<double>(points.size()),
                                               mean[1], mean[2], mean[3] - mean[1] * mean[1] + kVarianceFloor,
                                               mean[4] - mean[2] * mean[2] + kVarianceFloor,
                                               mean[5] - mean[1] * mean[2]);
      mixture.components.row(component) = fitted.cast<float>();
    }
  }
  return mixture;
}

}  // namespace earshot::train
