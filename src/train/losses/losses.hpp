#pragma once

#include <ATen/core/Tensor.h>

namespace earshot::train {

inline constexpr int kPositives = 4;
inline constexpr int kNegatives = 4;
/// A speaker's samples in a contrastive group: the anchor, the masked positives, then the overlapped ones.
inline constexpr int kSamplesOfSpeaker = 1 + 2 * kPositives;
/// Each anchor of a group has the others as its negatives.
inline constexpr int kSpeakersInGroup = 1 + kNegatives;

/// Zhang et al., eq. 9, for a group's embeddings: one row each, speaker after speaker.
at::Tensor contrastive_loss(const at::Tensor& embeddings);

/// Cross-entropy of the cosines to each class's row of `centres`, with a margin taken off the right one.
at::Tensor classification_loss(const at::Tensor& embeddings, const at::Tensor& centres,
                               const at::Tensor& labels, double margin);

/// The mean of one less the cosine between each row and its target.
at::Tensor cosine_loss(const at::Tensor& embeddings, const at::Tensor& targets);

/// The loss of Borsdorf et al., "Universal Speaker Extraction", from each example's energies: the negative
/// SDR where the target is present, and the weighted level of the output where it is absent. Both level off
/// at 30 dB.
at::Tensor extraction_loss(const at::Tensor& error_energy, const at::Tensor& target_energy,
                           const at::Tensor& mixture_energy, double absent_weight);

}  // namespace earshot::train
