#pragma once

#include <variant>
#include <vector>

#include "extract/architecture.hpp"
#include "extract/features.hpp"
#include "nn/layers.hpp"

namespace earshot::extract {

/// The speaker extractor: stacks of temporal convolution blocks. The embedding scales and shifts the
/// channels on their way into each stack.
template <class Backend>
class SteeredStacks {
 public:
  using Tensor = typename Backend::Tensor;

  SteeredStacks(typename Backend::Parameters& parameters, const ExtractorShape& shape, int embedding) {
    for (int index = 0; index < shape.stacks; ++index) {
      const std::string name = "extractor.stack" + std::to_string(index);
      Stack stack{.scale = {parameters, name + ".scale", embedding, shape.channels, 0.2F, 1},
                  .shift = {parameters, name + ".shift", embedding, shape.channels, 0.1F}};
      for (int block = 0; block < shape.blocks; ++block) {
        stack.blocks.emplace_back(parameters, name + ".block" + std::to_string(block), shape.channels,
                                  shape.hidden, 1 << block);
      }
      stacks_.push_back(std::move(stack));
    }
  }

  Tensor operator()(Tensor steps, const Tensor& embedding) const {
    for (const Stack& stack : stacks_) {
      steps =
          Backend::add(Backend::multiply(std::move(steps), stack.scale(embedding)), stack.shift(embedding));
      for (const auto& block : stack.blocks) steps = block(steps);
    }
    return Backend::normalize(std::move(steps));
  }

 private:
  struct Stack {
    nn::Linear<Backend> scale;
    nn::Linear<Backend> shift;
    std::vector<nn::TemporalBlock<Backend>> blocks;
  };

  std::vector<Stack> stacks_;
};

/// The extractor with the STFT front end.
template <class Backend>
class SpectralNetwork {
 public:
  using Tensor = typename Backend::Tensor;

  SpectralNetwork(typename Backend::Parameters& parameters, const ExtractorShape& shape, int embedding)
      : mixture_(parameters, "extractor.mixture", kStepFeatures, shape.channels, 3),
        cue_(parameters, "extractor.cue", kStepFeatures, shape.channels),
        stacks_(parameters, shape, embedding),
        mask_(parameters, "extractor.mask", shape.channels, kStepFeatures, 0.1F),
        mixture_slope_(parameters, "extractor.mixture_slope", shape.channels, kStepFeatures, 0.1F),
        cue_slope_(parameters, "extractor.cue_slope", shape.channels, kStepFeatures, 0.1F) {}

  /// The target's share of each band, from `spectral_features` and `enrolment_cue`, in their layout.
  Tensor operator()(const Tensor& mixture, const Tensor& cue, const Tensor& embedding) const {
    const Tensor steps = stacks_(Backend::add(mixture_(mixture), cue_(cue)), embedding);
    // The stacks are too narrow to carry every harmonic, so they also say how the mask follows the inputs'
    // detail.
    const Tensor detail = Backend::add(Backend::multiply(mixture_slope_(steps), mixture),
                                       Backend::multiply(cue_slope_(steps), cue));
    return Backend::sigmoid(Backend::add(mask_(steps), detail));
  }

 private:
  nn::Linear<Backend> mixture_;
  nn::Linear<Backend> cue_;
  SteeredStacks<Backend> stacks_;
  nn::Linear<Backend> mask_;
  nn::Linear<Backend> mixture_slope_;
  nn::Linear<Backend> cue_slope_;
};

/// The extractor with the multi-scale encoder and decoder of Ge et al., "SpEx+".
template <class Backend>
class WaveformNetwork {
 public:
  using Tensor = typename Backend::Tensor;

  WaveformNetwork(typename Backend::Parameters& parameters, const ExtractorShape& shape, int embedding)
      : bottleneck_(parameters, "extractor.bottleneck",
                    static_cast<int>(kFilterLengths.size()) * shape.filters, shape.channels),
        stacks_(parameters, shape, embedding) {
    for (const int length : kFilterLengths) {
      const std::string name = "extractor.scale" + std::to_string(length);
      scales_.push_back({.length = length,
                         .encoder = {parameters, name + ".encoder", length, shape.filters},
                         .mask = {parameters, name + ".mask", shape.channels, shape.filters, 0.1F, 0.5F},
                         .decoder = {parameters, name + ".decoder", shape.filters, length, 0.1F}});
    }
  }

  /// The target's samples as each scale decodes them, in rows of `kFilterStride`, from `waveform_frames`
  /// of a mixture with an RMS of 1. The first, with the shortest filters, is the result.
  std::vector<Tensor> operator()(const Tensor& frames, const Tensor& embedding) const {
    std::vector<Tensor> encoded;
    Tensor joined;
    for (const Scale& scale : scales_) {
      encoded.push_back(Backend::relu(scale.encoder(Backend::first_channels(frames, scale.length))));
      joined = encoded.size() == 1 ? encoded.back() : Backend::join(joined, encoded.back());
    }
    const Tensor steps = stacks_(bottleneck_(Backend::normalize(std::move(joined))), embedding);
    std::vector<Tensor> decoded;
    for (std::size_t i = 0; i < scales_.size(); ++i) {
      const Tensor masked = Backend::multiply(Backend::relu(scales_[i].mask(steps)), encoded[i]);
      decoded.push_back(Backend::overlap_add(scales_[i].decoder(masked), kFilterStride));
    }
    return decoded;
  }

 private:
  struct Scale {
    int length;
    nn::Linear<Backend> encoder;
    nn::Linear<Backend> mask;
    nn::Linear<Backend> decoder;
  };

  std::vector<Scale> scales_;
  nn::Linear<Backend> bottleneck_;
  SteeredStacks<Backend> stacks_;
};

template <class Backend>
using Network = std::variant<SpectralNetwork<Backend>, WaveformNetwork<Backend>>;

template <class Backend>
Network<Backend> make_network(typename Backend::Parameters& parameters, const ExtractorShape& shape,
                              int embedding) {
  if (shape.front_end == FrontEnd::kStft) return SpectralNetwork<Backend>(parameters, shape, embedding);
  return WaveformNetwork<Backend>(parameters, shape, embedding);
}

}  // namespace earshot::extract
