#pragma once

#include "extract/model.hpp"
#include "extract/networks/patches.hpp"

// The three passes of the STFT front end. Logits and masks are in the layout of the features.

namespace earshot::extract {

/// `rest_logits` renews its enrolment this often, counted from the first step, from this many steps each way.
inline constexpr int kRestSteps = 16;
inline constexpr int kRestReachSteps = 96;

/// The first pass: the logits of a voice's share of each band.
Matrix voice_logits(const Model::Impl& model, const Matrix& features, const Cues& voice);

/// The masks of the first pass alone.
ComplexArray plain_masks(const Matrix& logits);

/// The second pass, for when the interferer is not known: whoever the first pass left out is enrolled from
/// that.
Matrix rest_logits(const Model::Impl& model, const Matrix& features, const Matrix& logits);

/// The third pass: puts complex masks for the voice in some steps of `masks`. The model must have a refiner.
void refine(const Model::Impl& model, const Patches& patches, Steps steps, ComplexArray& masks);

}  // namespace earshot::extract
