#pragma once

#include "extract/networks/patches.hpp"
#include "extract/separation/clip.hpp"
#include "extract/separation/masking.hpp"
#include "extract/separation/tracks.hpp"

namespace earshot::extract {

/// Each speaker's claims on a clip, and what the extractor makes of the steps that several claim.
class Contest {
 public:
  /// Clips wait their turn with all their tracks, so more tracks make shorter clips.
  static ClipLayout layout(int rate_multiple, std::size_t tracks);

  Contest(const Clip& clip, int rate_multiple, const TrackPlan& plan, bool fast);

  /// For a wanted speaker, in the clip's `masked_steps`. All speakers' masks sum to 1, so the tracks add up
  /// to the mixture, until all claims fade.
  [[nodiscard]] std::optional<StepMasks> masks_at(Eigen::Index speaker, Eigen::Index step) const;

 private:
  /// The extractor's view of one speaker, over some contested steps and their context.
  struct Bid {
    Eigen::Index speaker;
    const Voice::Impl* voice;
    Steps steps;
    Matrix logits;
    ComplexArray masks;
  };

  [[nodiscard]] bool is_contested(Eigen::Index step, Eigen::Index speaker) const;
  /// Whether it is contested, and a wanted track depends on the outcome.
  [[nodiscard]] bool needs_deciding(Eigen::Index step, Eigen::Index speaker) const;
  /// A speaker's steps that need deciding among `within`, with `context` more on each side. They do not
  /// overlap.
  [[nodiscard]] std::vector<Steps> stretches_of(Eigen::Index speaker, Steps within,
                                                Eigen::Index context) const;
  /// In each band, the logit of whichever other speaker wants it most.
  [[nodiscard]] Matrix rivals_of(const Bid& bid) const;
  void refine_bid(Bid& bid, const Analysis& mixture) const;

  Eigen::Index wanted_;
  Steps masked_;
  Matrix claims_;
  std::vector<Bid> bids_;
};

}  // namespace earshot::extract
