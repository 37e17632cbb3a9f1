#pragma once

#include <ATen/core/Tensor.h>

namespace earshot::train {

/// The audible disturbance in each example, from the powers in `enhance::Bands` of speech that has a power of
/// 1 a frame. It follows Martín-Doñas et al., "A Deep Learning Loss Function Based on the Perceptual
/// Evaluation of the Speech Quality": 0 for none, and about 3 for speech in heavy noise.
at::Tensor perceptual_loss(const at::Tensor& output_power, const at::Tensor& clean_power);

/// From the same powers: one less the mean correlation of third-octave envelopes over 0.4 s, which is what
/// intelligibility rests on (Taal et al.).
at::Tensor envelope_loss(const at::Tensor& output_power, const at::Tensor& clean_power);

}  // namespace earshot::train
