#pragma once

#include <functional>

#include "core/arrays.hpp"
#include "earshot/core/timeline.hpp"
#include "train/data/augmentation.hpp"

namespace earshot::train {

struct Conversation {
  Matrix powers;  ///< `speaker::band_powers`.
  std::vector<std::int64_t>
      speaker_counts;  ///< In each step of `speaker::spectral_features`: 0, 1, or 2 for more.
};

/// Simulates stretches of conversation, with the turn-taking of real meetings.
class Conversations {
 public:
  /// `turns_folder` holds RTTM files. `augmentation` must outlive this.
  Conversations(const Augmentation& augmentation, const std::filesystem::path& turns_folder);

  Conversation training_example(double seconds, Random& random) const;
  /// The same, with the validation speakers.
  Conversation validation_example(double seconds, Random& random) const;

 private:
  Timeline draw_turns(double seconds, Random& random) const;
  Conversation render(double seconds, const std::function<const Recording&()>& next_speaker,
                      Random& random) const;

  const Augmentation* augmentation_;
  std::vector<Timeline> meetings_;
};

}  // namespace earshot::train
