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
  Samples interferer_enrolment;  ///< Of the other talker, if both are enrolled from the mixture's recording.
};

/// Draws the extractor's training examples. Each has two voices, sometimes three, in any pattern. Target,
/// interferer and enrolment have channels of their own, or share one. Changes of speed make new speakers of
/// the corpus's. Threads may share it.
class MixtureSampler {
 public:
  /// `augmentation` must outlive this.
  explicit MixtureSampler(const Augmentation& augmentation);

  /// A batch.
  std::vector<Mixture> operator()(const RunOptions& run, Random& random) const;

  /// The speakers whom the speaker model finds most like one. They are that one's interferers more often.
  [[nodiscard]] std::span<const std::size_t> like_voices(std::size_t speaker) const {
    return like_voices_[speaker];
  }

 private:
  Mixture draw(std::size_t length, Random& random) const;

  const Augmentation* augmentation_;
  std::vector<std::vector<std::size_t>> like_voices_;
};

/// Two validation speakers in one channel, fully overlapped for 4 s within 5 dB of each other, with 6 s of
/// enrolment as it was recorded.
Mixture validation_mixture(const Augmentation& augmentation, const Chances& chances, Random& random);

}  // namespace earshot::train
