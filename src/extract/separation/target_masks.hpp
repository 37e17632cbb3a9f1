#pragma once

#include "extract/separation/clip.hpp"
#include "extract/separation/masking.hpp"
#include "extract/verification/decisions.hpp"

namespace earshot::extract {

/// An enrolled voice's masks in a clip: the extractor's, as the decisions correct them.
class TargetMasks {
 public:
  /// `decisions` has one for each frame of the recording; the last holds to the end.
  TargetMasks(const Clip& clip, int rate_multiple, std::span<const Decision> decisions,
              const Voice::Impl& voice, bool fast);

  /// In the clip's `masked_steps`. One decision fades into the next.
  [[nodiscard]] std::optional<StepMasks> masks_at(Eigen::Index step,
                                                  std::optional<StepMasks> by_timeline) const;

 private:
  /// The share of one decision around a step.
  [[nodiscard]] float share(Eigen::Index step, Decision decision) const {
    return shares_(step, static_cast<int>(decision));
  }
  [[nodiscard]] float extracted_share(Eigen::Index step) const {
    return share(step, Decision::kKeep) + share(step, Decision::kSwap);
  }
  void extract(const Clip& clip, const Analysis& mixture, Steps needed, const Voice::Impl& voice,
               bool refines);

  Steps masked_;
  Matrix shares_;
  ComplexArray masks_;  ///< For the steps of `masked_`; set only where the extractor has a share.
};

}  // namespace earshot::extract
