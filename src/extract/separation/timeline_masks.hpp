#pragma once

#include "extract/networks/patches.hpp"
#include "extract/separation/clip.hpp"
#include "extract/separation/masking.hpp"
#include "extract/separation/tracks.hpp"

namespace earshot::extract {

/// Each speaker's masks in a clip, guided by a diarization: 1 where they talk alone, and the extractor's
/// estimate where their turn overlaps another.
class TimelineMasks {
 public:
  /// Clips wait their turn with all their tracks, so more tracks make shorter clips.
  static ClipLayout layout(int rate_multiple, std::size_t tracks);

  TimelineMasks(const Clip& clip, int rate_multiple, const TrackPlan& plan, bool fast);

  /// For a wanted speaker, in the clip's `masked_steps`. All speakers' masks sum to 1, so the tracks add up
  /// to the mixture, wherever someone talks.
  [[nodiscard]] std::optional<StepMasks> masks_at(Eigen::Index speaker, Eigen::Index step) const;

 private:
  /// The extractor's output for one speaker, over some overlapped steps and their context.
  struct Estimate {
    Eigen::Index speaker;
    const Voice::Impl* voice;
    Steps steps;
    Matrix logits;
    ComplexArray masks;
  };

  [[nodiscard]] bool is_overlapped(Eigen::Index step, Eigen::Index speaker) const;
  /// Whether it is overlapped, and one of those who talk has a wanted track.
  [[nodiscard]] bool needs_separating(Eigen::Index step, Eigen::Index speaker) const;
  /// A speaker's steps that need separating among `within`, with `context` more on each side. They do not
  /// overlap.
  [[nodiscard]] std::vector<Steps> stretches_of(Eigen::Index speaker, Steps within,
                                                Eigen::Index context) const;
  /// In each band, the highest logit of the other speakers.
  [[nodiscard]] Matrix interferers_of(const Estimate& estimate) const;
  void refine_estimate(Estimate& estimate, const Analysis& mixture) const;

  Eigen::Index wanted_;
  Steps masked_;
  Matrix activity_;  ///< From 0 to 1, with a row for each step and a column for each speaker.
  std::vector<Estimate> estimates_;
};

}  // namespace earshot::extract
