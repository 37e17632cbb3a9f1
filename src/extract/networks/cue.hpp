#pragma once

#include "extract/features.hpp"
#include "nn/packed_linear.hpp"

namespace earshot::extract {

/// An enrolment's features. They cue the extractor: each frame of a mixture's is rebuilt from those most like
/// it.
class Reference {
 public:
  explicit Reference(const Eigen::Ref<const Matrix>& features);

  /// In the layout of the features.
  [[nodiscard]] Matrix cue(const Eigen::Ref<const Matrix>& mixture) const { return blend(likeness(mixture)); }

  /// The first half of that: a cosine for each frame of the mixture (row) and of the reference (column).
  [[nodiscard]] Matrix likeness(const Eigen::Ref<const Matrix>& mixture) const;
  [[nodiscard]] Matrix blend(Matrix likeness) const;

 private:
  nn::PackedLinear directions_;
  nn::PackedLinear frames_;
};

}  // namespace earshot::extract
