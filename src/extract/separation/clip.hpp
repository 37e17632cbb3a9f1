#pragma once

#include "core/parallel/clips.hpp"
#include "extract/model.hpp"

// These take one clip of mono samples at the working rate, which is `rate_multiple` times `kRateHz`.

namespace earshot::extract {

/// The STFT can work at any multiple of the network's rate, and so keeps the band above 8 kHz.
int rate_multiple_for(const Model::Impl& model, int sample_rate_hz);

/// Each holds about 60 MB, and more would wait for the one that reads and writes.
inline constexpr int kMaxThreads = 3;

/// How many steps of the features the passes look each way.
Eigen::Index reach_steps(const Model::Impl& model);

/// For running all passes on a clip.
ClipLayout clip_layout(const Model::Impl& model, int rate_multiple);

/// `count` samples from `first` on, with zeros past the end.
std::vector<float> padded_part(std::span<const float> samples, std::size_t first, std::size_t count);

/// The voice as the first pass gives it, from and at `kRateHz`.
std::vector<float> first_pass(std::span<const float> samples, const Voice::Impl& voice);

/// The logits of the voice's share of each band in some steps of a clip, in the layout of the clip's
/// `features`.
Matrix clip_logits(std::span<const float> clip, const Matrix& features, Steps steps,
                   const Voice::Impl& voice);

}  // namespace earshot::extract
