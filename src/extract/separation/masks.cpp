#include "extract/separation/masks.hpp"

#include <algorithm>

namespace earshot::extract {
namespace {

using Eigen::Index;

/// A cue from the very steps that it steers would only repeat the first pass's mistakes.
constexpr Index kRestGapSteps = 3;
/// This many steps share the packing of one reference.
constexpr Index kCuedSteps = 6L * kRestSteps;
/// The refiner takes this many frames at a time, and those that it looks at around them.
constexpr Index kRefinedFrames = 512;

auto rows_of(const Matrix& matrix, Steps steps) { return matrix.middleRows(steps.first, steps.count()); }

const SpectralNetwork<MaskBackend>& extractor_of(const Model::Impl& model) {
  return std::get<0>(model.networks->extractor);
}

/// Each `kRestSteps` of the mixture are cued by the steps of `rest` around them.
Matrix rest_cue(const Matrix& features, const Matrix& rest) {
  const Index all = features.rows();
  Matrix cue(all, kStepFeatures);
  for (Index start = 0; start < all; start += kCuedSteps) {
    const Steps cued{start, std::min(start + kCuedSteps, all)};
    const Steps around = cued.widened(kRestReachSteps, all);
    const Reference reference(rows_of(rest, around));
    Matrix likeness = reference.likeness(rows_of(features, cued));
    for (Index first = cued.first; first < cued.end; first += kRestSteps) {
      const Steps part{first, std::min(first + kRestSteps, all)};
      const Steps reach = part.widened(kRestReachSteps, all);
      const Steps gap = part.widened(kRestGapSteps, all);
      if (gap.count() == all) continue;
      for (const Steps barred : {Steps{around.first, reach.first}, gap, Steps{reach.end, around.end}}) {
        likeness
            .block((first - cued.first) * kFramesPerStep, (barred.first - around.first) * kFramesPerStep,
                   part.count() * kFramesPerStep, barred.count() * kFramesPerStep)
            .setConstant(-1);
      }
    }
    cue.middleRows(cued.first, cued.count()) = reference.blend(std::move(likeness));
  }
  return cue;
}

}  // namespace

Matrix voice_logits(const Model::Impl& model, const Matrix& features, const Cues& voice) {
  return extractor_of(model)(features, voice.reference.cue(features), voice.embedding).logits;
}

ComplexArray plain_masks(const Matrix& logits) {
  ComplexArray masks(logits.rows(), logits.cols());
  std::ranges::transform(as_span(logits), masks.data(), [](float logit) { return fast_logistic(logit); });
  return masks;
}

Matrix rest_logits(const Model::Impl& model, const Matrix& features, const Matrix& logits) {
  const Matrix rest = masked_features(features, -logits);
  const Matrix encoded = model.encoder.steps(rest);
  const Matrix projected = model.encoder.project(encoded);
  Matrix embeddings(features.rows(), model.embedding_size);
  for (Index first = 0; first < features.rows(); first += kRestSteps) {
    const Steps part{first, std::min(first + kRestSteps, features.rows())};
    const Steps reach = part.widened(kRestReachSteps, features.rows());
    embeddings.middleRows(first, part.count()).rowwise() =
        model.encoder.pool(rows_of(encoded, reach), rows_of(projected, reach)).row(0);
  }
  return extractor_of(model)(features, rest_cue(features, rest), embeddings).logits;
}

void refine(const Model::Impl& model, const Patches& patches, Steps steps, ComplexArray& masks) {
  const RefinerNetwork<MaskBackend>& refiner = model.networks->refiner.value();
  const Index frames = masks.rows() * kFramesPerStep;
  for (Index first = steps.first * kFramesPerStep; first < steps.end * kFramesPerStep;
       first += kRefinedFrames) {
    const Index end = std::min(first + kRefinedFrames, steps.end * kFramesPerStep);
    const Index from = std::max<Index>(first - refiner.reach(), 0);
    const auto heard = refiner(patches.rows(from, std::min(end + refiner.reach(), frames) - from));
    const float* real = heard.real.data() + (first - from) * kBands;
    const float* imaginary = heard.imaginary.data() + (first - from) * kBands;
    std::complex<float>* to = masks.data() + first * kBands;
    for (Index band = 0; band < (end - first) * kBands; ++band) to[band] = {real[band], imaginary[band]};
  }
}

}  // namespace earshot::extract
