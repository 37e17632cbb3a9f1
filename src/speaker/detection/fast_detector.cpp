#include "speaker/detection/fast_detector.hpp"

#include "nn/eigen_backend.hpp"
#include "speaker/detection/activity_network.hpp"

namespace earshot::embedded {
std::string_view activity();
}

namespace earshot::speaker {
namespace {

constexpr int kSmoothingReach = 2;
constexpr float kSilentProbability = 0.5F;
constexpr float kOverlapProbability = 0.5F;

struct ActivityModel {
  explicit ActivityModel(nn::WeightFile file) : shape(ActivityShape::read(file)), network(file, shape) {}

  ActivityShape shape;
  ActivityNetwork<nn::Coarse<nn::EigenBackend>> network;
};

const ActivityModel& activity_model() {
  static const ActivityModel model(nn::WeightFile::view(embedded::activity()));
  return model;
}

}  // namespace

Matrix speaker_count_probabilities(const Matrix& features) {
  const Matrix raw = nn::EigenBackend::softmax(activity_model().network(features));
  Matrix smoothed(raw.rows(), raw.cols());
  for (Eigen::Index step = 0; step < raw.rows(); ++step) {
    const Steps near = Steps{step, step + 1}.widened(kSmoothingReach, raw.rows());
    smoothed.row(step) = raw.middleRows(near.first, near.count()).colwise().mean();
  }
  return smoothed;
}

std::uint8_t speaker_count_of(const Eigen::RowVector3f& probabilities) {
  if (probabilities[0] > kSilentProbability) return 0;
  return probabilities[2] > kOverlapProbability ? 2 : 1;
}

int fast_detector_reach() { return activity_model().shape.reach() + kSmoothingReach; }

}  // namespace earshot::speaker
