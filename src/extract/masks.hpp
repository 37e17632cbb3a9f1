#pragma once

#include "extract/model.hpp"
#include "extract/patches.hpp"

// The three passes of the STFT front end. Logits and masks are in the layout of the features.

namespace earshot::extract {

/// `rest_logits` renews its enrolment this often, counted from the first step, from this many steps each way.
inline constexpr int kRestSteps = 16;
inline constexpr int kRestReachSteps = 96;

/// The first pass: the logits of a voice's share of each band.
Matrix voice_logits(const Model& model, const Matrix& features, const Cues& voice);

/// The masks of the first pass alone.
inline ComplexArray plain_masks(const Matrix& logits) {
  return logits.array().logistic().eval().cast<std::complex<float>>();
}

/// The second pass, for when the rival is not known: whoever the first pass left out is enrolled from that.
Matrix rest_logits(const Model& model, const Matrix& features, const Matrix& logits);

/// The third pass: complex masks for the voice. The model must have a refiner.
ComplexArray refined_masks(const Model& model, const Analysis& mixture, const Matrix& logits,
                           const Matrix& rival_logits);

}  // namespace earshot::extract
