#include "diarize/cmm/peaks.hpp"

namespace earshot::diarize {

Directions::ByAzimuth frame_directions(const Likelihoods& likelihoods, const Directions& directions) {
  constexpr int kIterations = 8;
  Eigen::VectorXf lambda = mostly_diffuse(likelihoods.cols());
  fit_weights(likelihoods, kIterations, lambda);
  return directions.by_azimuth(lambda);
}

PeakPicker::PeakPicker(const Directions& directions)
    : directions_(directions),
      nearest_deg_(Directions::ByAzimuth::Constant(directions.azimuths(), 360)),
      source_(Eigen::ArrayXi::Zero(directions.azimuths())) {}

void PeakPicker::add_speaker(double seat_deg) {
  constexpr float kReachDeg = 10;

  const Directions::ByAzimuth angles = directions_.angles_from(seat_deg);
  source_ = (angles < nearest_deg_.min(kReachDeg)).select(++seats_, source_);
  nearest_deg_ = nearest_deg_.min(angles);
}

const Eigen::VectorXf& PeakPicker::presence(const Directions::ByAzimuth& lambda) {
  constexpr float kChanceMass = 0.035F;  // what a peak gathers from noise and echoes alone
  const Directions::ByAzimuth before = directions_.shifted(lambda, -1);
  const Directions::ByAzimuth after = directions_.shifted(lambda, 1);
  presence_.setZero(seats_ + 1);
  for (Eigen::Index step = 0; step < lambda.size(); ++step) {
    if (lambda[step] >= before[step] && lambda[step] >= after[step])
      presence_[source_[step]] += std::max(before[step] + lambda[step] + after[step] - kChanceMass, 0.F);
  }
  presence_[0] = std::max(1 - presence_.tail(presence_.size() - 1).sum(), 0.F);
  return presence_;
}

}  // namespace earshot::diarize
