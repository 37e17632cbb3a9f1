#include "extract/networks/cue.hpp"

namespace earshot::extract {
namespace {

/// Unit vectors in which the loud harmonics count most.
Matrix directions(const Eigen::Ref<const Matrix>& features) {
  Matrix frames = (by_frame(features).array() + kTypicalFeature).square();
  for (auto frame : frames.rowwise()) frame *= 1 / (frame.norm() + 1e-9F);
  return frames;
}

nn::PackedLinear without_bias(const Matrix& weight) { return {weight, Matrix::Zero(1, weight.cols())}; }

}  // namespace

Reference::Reference(const Eigen::Ref<const Matrix>& features)
    : directions_(without_bias(directions(features).transpose())),
      frames_(without_bias(by_frame(features))) {}

Matrix Reference::likeness(const Eigen::Ref<const Matrix>& mixture) const {
  const Matrix frames = directions(mixture);
  Matrix cosines(frames.rows(), directions_.outputs());
  directions_.apply(as_span(frames), as_span(cosines));
  return cosines;
}

Matrix Reference::blend(Matrix likeness) const {
  constexpr float kSharpness = 60;
  for (auto row : likeness.rowwise()) {
    const float best = row.maxCoeff();
    for (float& value : as_span(row)) value = fast_exp(std::max((value - best) * kSharpness, -30.F));
    row *= 1 / row.sum();
  }
  Matrix cue(likeness.rows() / kFramesPerStep, kStepFeatures);
  frames_.apply(as_span(likeness), as_span(cue));
  return cue;
}

}  // namespace earshot::extract
