#pragma once

#include "extract/separation/clip.hpp"
#include "extract/separation/masking.hpp"
#include "extract/verification/verdicts.hpp"

namespace earshot::extract {

/// An enrolled voice's masks in a clip: the extractor's, as the verdicts correct them.
class TargetMasks {
 public:
  /// `verdicts` has one for each frame of the recording; the last holds to the end.
  TargetMasks(const Clip& clip, int rate_multiple, std::span<const Verdict> verdicts,
              const Voice::Impl& voice, bool fast);

  /// In the clip's `masked_steps`. One verdict fades into the next.
  [[nodiscard]] std::optional<StepMasks> masks_at(Eigen::Index step,
                                                  std::optional<StepMasks> by_timeline) const;

 private:
  /// The share of one verdict around a step.
  [[nodiscard]] float share(Eigen::Index step, Verdict verdict) const {
    return shares_(step, static_cast<int>(verdict));
  }
  [[nodiscard]] float extracted_share(Eigen::Index step) const {
    return share(step, Verdict::kKeep) + share(step, Verdict::kSwap);
  }
  void extract(const Clip& clip, const Analysis& mixture, Steps needed, const Voice::Impl& voice,
               bool refines);

  Steps masked_;
  Matrix shares_;
  ComplexArray masks_;  ///< For the steps of `masked_`; set only where the extractor has a share.
};

}  // namespace earshot::extract
