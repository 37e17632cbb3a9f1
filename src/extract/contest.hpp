#pragma once

#include "extract/clip.hpp"
#include "extract/features.hpp"
#include "extract/tracks.hpp"

namespace earshot::extract {

/// Each speaker's claims on a clip, and what the extractor makes of the steps that several claim.
class Contest {
 public:
  Contest(const Clip& clip, int rate_multiple, const TrackPlan& plan, bool fast);

  [[nodiscard]] bool includes(Eigen::Index speaker) const { return claims_.col(speaker).maxCoeff() > 0; }

  /// All speakers' masks sum to 1, so the tracks add up to the mixture, until all claims fade.
  [[nodiscard]] ComplexArray masks_of(Eigen::Index speaker) const;

 private:
  using Weights = Eigen::Array<float, 1, kStepFeatures>;
  using Excess = Eigen::Array<std::complex<float>, 1, kStepFeatures>;

  /// The extractor's view of one speaker, over some contested steps and their context.
  struct Bid {
    Eigen::Index speaker;
    const Voice* voice;
    Eigen::Index first;
    Matrix logits;
    ComplexArray masks;

    [[nodiscard]] Eigen::Index end() const { return first + logits.rows(); }
  };

  [[nodiscard]] bool is_contested(Eigen::Index step, Eigen::Index speaker) const;
  /// The first step and the length of each of a speaker's bids. They do not overlap.
  [[nodiscard]] std::vector<std::pair<Eigen::Index, Eigen::Index>> stretches_of(Eigen::Index speaker) const;
  /// In each band, the logit of whichever other speaker wants it most.
  [[nodiscard]] Matrix rivals_of(const Bid& bid) const;
  /// Splits each contested step's masks into their part from 0 to 1 and the excess, both scaled by the claim.
  void for_each_claim(const Bid& bid,
                      const std::function<void(Eigen::Index, const Weights&, const Excess&)>& take) const;

  Matrix claims_;
  std::vector<Bid> bids_;
  Matrix weights_;  ///< Of all bids together, as is `excess_`.
  ComplexArray excess_;
};

}  // namespace earshot::extract
