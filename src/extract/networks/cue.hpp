#pragma once

#include "extract/features.hpp"
#include "nn/packed_linear.hpp"

namespace earshot::extract {

/// An enrolment's features, as the keys and values of a cross-attention with no learned weights. Each frame
/// of a mixture is rebuilt from the enrolment's most similar frames, and the result is the extractor's cue.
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
