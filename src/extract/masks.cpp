#include "extract/masks.hpp"

#include <algorithm>

namespace earshot::extract {
namespace {

using Eigen::Index;

/// A cue from the very steps that it steers would only repeat the first pass's mistakes.
constexpr Index kRestGapSteps = 3;
/// The refiner's tensors for this many frames stay in the cache.
constexpr Index kRefinedFrames = 128;

/// Rows `first` to `end` of a matrix, as far as it has them.
auto rows_between(const Matrix& matrix, Index first, Index end) {
  first = std::clamp<Index>(first, 0, matrix.rows());
  return matrix.middleRows(first, std::clamp(end, first, matrix.rows()) - first);
}

const SpectralNetwork<MaskBackend>& network_of(const Model& model) {
  return std::get<0>(model.impl().network);
}

}  // namespace

Matrix voice_logits(const Model& model, const Matrix& features, const Cues& voice) {
  return network_of(model)(features, enrolment_cue(features, voice.reference), voice.embedding).logits;
}

Matrix rest_logits(const Model& model, const Matrix& features, const Matrix& logits) {
  const Matrix rest = masked_features(features, -logits);
  const Matrix encoded = model.impl().encoder.steps(rest);
  Matrix cue(features.rows(), kStepFeatures);
  Matrix embeddings(features.rows(), model.impl().embedding_size);
  for (Index first = 0; first < features.rows(); first += kRestSteps) {
    const Index end = std::min(first + kRestSteps, features.rows());
    const auto before = rows_between(rest, first - kRestReachSteps, first - kRestGapSteps);
    const auto after = rows_between(rest, end + kRestGapSteps, end + kRestReachSteps);
    Matrix reference(before.rows() + after.rows(), kStepFeatures);
    reference << before, after;
    cue.middleRows(first, end - first) =
        enrolment_cue(rows_between(features, first, end), reference.rows() > 0 ? reference : rest);
    embeddings.middleRows(first, end - first).rowwise() =
        model.impl()
            .encoder.pool(rows_between(encoded, first - kRestReachSteps, end + kRestReachSteps))
            .row(0);
  }
  return network_of(model)(features, cue, embeddings).logits;
}

ComplexArray refined_masks(const Model& model, const Analysis& mixture, const Matrix& logits,
                           const Matrix& rival_logits) {
  const RefinerNetwork<MaskBackend>& refiner = model.impl().refiner.value();
  const Patches patches(mixture, logits, rival_logits);
  const Index frames = mixture.spectra.rows();
  ComplexArray masks(logits.rows(), logits.cols());
  Eigen::Map<ComplexArray> by_patch(masks.data(), frames * kPatches, kPatchBands);
  for (Index first = 0; first < frames; first += kRefinedFrames) {
    const Index from = std::max<Index>(first - refiner.reach(), 0);
    const auto heard =
        refiner(patches.rows(from, std::min(first + kRefinedFrames + refiner.reach(), frames) - from));
    auto kept = by_patch.middleRows(first * kPatches, std::min(kRefinedFrames, frames - first) * kPatches);
    kept.real() = heard.real.middleRows((first - from) * kPatches, kept.rows());
    kept.imag() = heard.imaginary.middleRows((first - from) * kPatches, kept.rows());
  }
  return masks;
}

}  // namespace earshot::extract
