#include "train/losses/losses.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/zeros_like.h>

#include <limits>

namespace earshot::train {
namespace {

at::Tensor unit_rows(const at::Tensor& rows) {
  return rows.mul(rows.square().sum(1, true).add(1e-12).rsqrt());
}

}  // namespace

at::Tensor contrastive_loss(const at::Tensor& embeddings) {
  constexpr double kTemperature = 0.1;
  const at::Tensor group = unit_rows(embeddings).view({kSpeakersInGroup, kSamplesOfSpeaker, -1});
  const at::Tensor anchors = group.narrow(1, 0, 1);
  std::vector<at::Tensor> candidates{group.narrow(1, 1, 2L * kPositives)};
  for (int negative = 1; negative <= kNegatives; ++negative) candidates.push_back(anchors.roll(negative, 0));

  // For each speaker, the anchor and the masked positives against all positives and negatives.
  const at::Tensor scores =
      group.narrow(1, 0, 1 + kPositives).bmm(at::cat(candidates, 1).transpose(1, 2)).div(kTemperature);
  const at::Tensor itself = at::zeros_like(scores);
  itself.diagonal(-1, 1, 2).fill_(-std::numeric_limits<float>::infinity());
  const at::Tensor log_probability = scores.add(itself).log_softmax(2);
  const at::Tensor anchor_to_masked = log_probability.select(1, 0).narrow(1, 0, kPositives);  // eq. 7
  const at::Tensor masked_to_overlapped =
      log_probability.narrow(1, 1, kPositives).diagonal(kPositives, 1, 2);  // eq. 8
  return anchor_to_masked.mean().add(masked_to_overlapped.mean()).neg();
}

at::Tensor classification_loss(const at::Tensor& embeddings, const at::Tensor& centres,
                               const at::Tensor& labels, double margin) {
  constexpr double kScale = 30;
  const at::Tensor cosines = unit_rows(embeddings).mm(unit_rows(centres).t());
  const at::Tensor right = labels.unsqueeze(1);
  const at::Tensor logits = cosines.sub(at::zeros_like(cosines).scatter_(1, right, margin)).mul(kScale);
  return logits.log_softmax(1).gather(1, right).mean().neg();
}

at::Tensor cosine_loss(const at::Tensor& embeddings, const at::Tensor& targets) {
  return unit_rows(embeddings).mul(unit_rows(targets)).sum(1).mean().neg().add(1);
}

at::Tensor extraction_loss(const at::Tensor& error_energy, const at::Tensor& target_energy,
                           const at::Tensor& mixture_energy, double absent_weight) {
  const at::Tensor present = target_energy.gt(0);
  const at::Tensor reference = target_energy.where(present, mixture_energy).add(1e-12);
  const at::Tensor decibels = error_energy.div(reference).add(1e-3).log10().mul(10);
  return decibels.where(present, decibels.mul(absent_weight)).mean();
}

}  // namespace earshot::train
