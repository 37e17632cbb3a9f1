#pragma once

#include <vector>

#include "nn/layers.hpp"
#include "speaker/architecture.hpp"
#include "speaker/features/band_features.hpp"

namespace earshot::speaker {

/// The overlap-robust speaker encoder: convolution, residual blocks and attentive statistics pooling.
/// Zhang et al., section 2.2.2. One steers the extractor, and one on a `Trunk` makes a speaker model.
template <class Backend>
class SpeakerEncoder {
 public:
  using Tensor = typename Backend::Tensor;

  /// On `spectral_features`, which are small.
  SpeakerEncoder(typename Backend::Parameters& parameters, const EncoderShape& shape)
      : SpeakerEncoder(parameters, shape, kStepFeatures, 3) {}
  SpeakerEncoder(typename Backend::Parameters& parameters, const EncoderShape& shape, int inputs,
                 float gain = 1)
      : convolution_(parameters, "encoder.convolution", inputs, shape.channels, gain),
        expand_(parameters, "encoder.expand", shape.channels, 2 * shape.channels),
        attend_step_(parameters, "encoder.attend_step", 2 * shape.channels, kAttentionWidth),
        attend_context_(parameters, "encoder.attend_context", 4 * shape.channels, kAttentionWidth, 0.3F),
        score_(parameters, "encoder.score", kAttentionWidth, 1, 0.3F),
        embed_(parameters, "encoder.embed", 4 * shape.channels, shape.embedding) {
    for (int block = 0; block < shape.blocks; ++block) {
      blocks_.emplace_back(parameters, "encoder.block" + std::to_string(block), shape.channels,
                           shape.channels, 1 << (block % 2));
    }
  }

  /// One row, with a mean square of 1.
  Tensor operator()(const Tensor& features) const {
    const Tensor rows = steps(features);
    return pool(rows, project(rows));
  }

  /// The first half of that: X, with a row for each step.
  [[nodiscard]] Tensor steps(const Tensor& features) const {
    Tensor hidden = Backend::relu(convolution_(features));
    for (const auto& block : blocks_) hidden = block(std::move(hidden));
    return Backend::relu(expand_.of_normalized(hidden));
  }

  /// The part of eq. 3 that takes each row of X by itself, which windows that overlap can share.
  [[nodiscard]] Tensor project(const Tensor& rows) const { return attend_step_(rows); }

  /// The second half, for any rows of X and their projections: eqs. 5 and 6, and the embedding.
  [[nodiscard]] Tensor pool(const Tensor& rows, Tensor projected) const {
    return Backend::normalize(embed_(Backend::statistics(rows, attention(rows, std::move(projected)))));
  }

  /// Eqs. 3 and 4. The part of W that acts on the mean and deviation is applied once, not at each step.
  [[nodiscard]] Tensor attention(const Tensor& rows, Tensor projected) const {
    projected = Backend::add(std::move(projected), attend_context_(Backend::statistics(rows)));
    return Backend::softmax_over_time(score_(Backend::tanh(std::move(projected))));
  }

 private:
  static constexpr int kAttentionWidth = 64;

  nn::Linear<Backend> convolution_;
  std::vector<nn::TemporalBlock<Backend>> blocks_;
  nn::Linear<Backend> expand_;
  nn::Linear<Backend> attend_step_;
  nn::Linear<Backend> attend_context_;
  nn::Linear<Backend> score_;
  nn::Linear<Backend> embed_;
};

}  // namespace earshot::speaker
