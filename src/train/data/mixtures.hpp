#pragma once

#include "train/data/augmentation.hpp"
#include "train/train.hpp"

namespace earshot::train {

/// How two people share a stretch of time. Zhang et al., section 3.1.
enum class Pattern : std::uint8_t { kFullOverlap, kPartialOverlap, kBriefOverlap, kOneTalker, kTurns };

/// Silences parts of two equally long voices, so that they follow `pattern`.
void arrange(Pattern pattern, Samples& first, Samples& second, Random& random);

struct Mixture {
  Samples mixture;
  Samples target;  ///< Silent if the enrolled speaker is absent.
  Samples enrolment;
  Samples rival_enrolment;  ///< Of the other talker, in a training mixture.
};

/// A batch. Each has two voices, sometimes three, in any pattern and acoustics. Changes of speed make new
/// speakers of the corpus's.
std::vector<Mixture> training_mixtures(const Augmentation& augmentation, const RunOptions& run,
                                       Random& random);

/// Two validation speakers, dry and fully overlapped for 4 s within 5 dB of each other, with 6 s of
/// enrolment.
Mixture validation_mixture(const Corpus& corpus, Random& random);

}  // namespace earshot::train
