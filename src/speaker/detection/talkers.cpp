#include "speaker/detection/talkers.hpp"

#include "nn/eigen_backend.hpp"
#include "speaker/detection/activity_network.hpp"

namespace earshot::embedded {
std::string_view activity();
}

namespace earshot::speaker {
namespace {

constexpr int kSmoothingReach = 2;
constexpr float kSilentProbability = 0.5F;
/// Above a half, since the second speaker of an overlap is not always the right one.
constexpr float kOverlapProbability = 0.58F;

struct ActivityModel {
  explicit ActivityModel(nn::WeightFile file) : shape(ActivityShape::read(file)), network(file, shape) {}

  ActivityShape shape;
  ActivityNetwork<nn::EigenBackend> network;
};

const ActivityModel& activity_model() {
  static const ActivityModel model(nn::WeightFile::view(embedded::activity()));
  return model;
}

}  // namespace

std::vector<std::uint8_t> count_talkers(const Matrix& features) {
  Matrix probabilities = activity_model().network(features);
  for (auto row : probabilities.rowwise()) {
    row = (row.array() - row.maxCoeff()).exp();
    row /= row.sum();
  }
  std::vector<std::uint8_t> talkers(features.rows());
  for (Eigen::Index step = 0; step < features.rows(); ++step) {
    const Eigen::Index first = std::max<Eigen::Index>(step - kSmoothingReach, 0);
    const Eigen::RowVector3f mean =
        probabilities.middleRows(first, std::min(step + kSmoothingReach + 1, features.rows()) - first)
            .colwise()
            .mean();
    if (mean[0] < kSilentProbability) talkers[step] = mean[2] > kOverlapProbability ? 2 : 1;
  }
  return talkers;
}

int talkers_reach() { return activity_model().shape.reach() + kSmoothingReach; }

}  // namespace earshot::speaker
