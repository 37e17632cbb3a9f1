#include "pipeline/channels/copies.hpp"

#include "core/arrays.hpp"

namespace earshot::pipeline {

bool are_copies(AudioSource& recording) {
  // Microphones even 2 cm apart differ by more than −35 dB at the high frequencies that differencing brings
  // out. Copies differ only by dither, which is why very quiet blocks do not count.
  constexpr double kMinUnexplainedShare = 3e-4;
  constexpr double kDitherPower = 1e-8;
  const AudioFormat format = recording.format().checked();
  if (format.channels == 1) return true;
  recording.rewind();
  std::vector<float> buffer(static_cast<std::size_t>(format.sample_rate_hz) * format.channels);
  bool differ = false;
  bool was_loud = false;
  bool quiet_parts_differ = false;
  for (auto block = recording.read(buffer); !block.empty() && !differ; block = recording.read(buffer)) {
    const Eigen::Map<const Matrix> samples(block.data(), std::ssize(block) / format.channels,
                                           format.channels);
    const Eigen::MatrixXd steps =
        (samples.bottomRows(samples.rows() - 1) - samples.topRows(samples.rows() - 1)).cast<double>();
    Eigen::Index loudest = 0;
    const double energy = steps.colwise().squaredNorm().maxCoeff(&loudest);
    if (energy == 0) continue;
    const double unexplained =
        steps.squaredNorm() - (steps.transpose() * steps.col(loudest)).squaredNorm() / energy;
    const double dither = kDitherPower * static_cast<double>(steps.size());
    differ = unexplained > kMinUnexplainedShare * steps.squaredNorm() + dither;
    was_loud = was_loud || steps.squaredNorm() > 100 * dither;
    quiet_parts_differ = quiet_parts_differ || unexplained > kMinUnexplainedShare * steps.squaredNorm();
  }
  recording.rewind();
  return !differ && (was_loud || !quiet_parts_differ);
}

}  // namespace earshot::pipeline
