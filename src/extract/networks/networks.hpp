#pragma once

#include <variant>
#include <vector>

#include "extract/features.hpp"
#include "extract/networks/architecture.hpp"
#include "nn/layers.hpp"

namespace earshot::extract {

/// A temporal convolutional network (TCN), conditioned on a speaker embedding by feature-wise linear
/// modulation (FiLM): the embedding gives each input channel a scale and a shift.
template <class Backend>
class ConditionedTcn {
 public:
  using Tensor = typename Backend::Tensor;

  ConditionedTcn(typename Backend::Parameters& parameters, const std::string& name,
                 const ExtractorShape& shape, int embedding)
      : scale_(parameters, name + ".scale", embedding, shape.channels, 0.2F, 1),
        shift_(parameters, name + ".shift", embedding, shape.channels, 0.1F) {
    for (int block = 0; block < shape.blocks; ++block) {
      blocks_.emplace_back(parameters, name + ".block" + std::to_string(block), shape.channels, shape.hidden,
                           1 << block);
    }
  }

  Tensor operator()(Tensor steps, const Tensor& embedding) const {
    steps = Backend::add(Backend::multiply(std::move(steps), scale_(embedding)), shift_(embedding));
    for (const auto& block : blocks_) steps = block(std::move(steps));
    return steps;
  }

 private:
  nn::Linear<Backend> scale_;
  nn::Linear<Backend> shift_;
  std::vector<nn::TemporalBlock<Backend>> blocks_;
};

inline std::string stack_name(int index) { return "extractor.stack" + std::to_string(index); }

/// The extractor with the STFT front end. The stacks are too narrow to carry every harmonic, so each adds to
/// a draft of the mask, and the next reads the mixture again through that draft.
template <class Backend>
class SpectralNetwork {
 public:
  using Tensor = typename Backend::Tensor;

  SpectralNetwork(typename Backend::Parameters& parameters, const ExtractorShape& shape, int embedding)
      : mixture_(parameters, "extractor.mixture", kStepFeatures, shape.channels, 3),
        cue_(parameters, "extractor.cue", kStepFeatures, shape.channels),
        floor_(
            Backend::parameter(parameters, "extractor.floor", 1, kStepFeatures, {.mean = kTypicalFeature})),
        last_(parameters, stack_name(shape.stacks - 1), shape, embedding),
        mask_(parameters, "extractor.mask", shape.channels, kStepFeatures, 0.1F),
        mixture_slope_(parameters, "extractor.mixture_slope", shape.channels, kStepFeatures, 0.1F),
        cue_slope_(parameters, "extractor.cue_slope", shape.channels, kStepFeatures, 0.1F),
        draft_slope_(parameters, "extractor.draft_slope", shape.channels, kStepFeatures, 0.02F, 1) {
    for (int index = 0; index + 1 < shape.stacks; ++index) {
      const std::string name = stack_name(index);
      drafts_.push_back({.stack = {parameters, name, shape, embedding},
                         .write = {parameters, name + ".write", shape.channels, kStepFeatures, 0.1F},
                         .read = {parameters, name + ".read", kStepFeatures, shape.channels}});
    }
  }

  struct Masks {
    Tensor logits;  ///< Of the target's share of each band.
    Tensor draft;   ///< One voice's share. Training lets it be either, which sharpens it sooner.
  };

  /// From `spectral_features` and `Reference::cue`, in their layout, and one embedding or one for each step.
  Masks operator()(const Tensor& mixture, const Tensor& cue, const Tensor& embedding) const {
    const Tensor loudness = Backend::add(mixture, floor_);
    Tensor steps = cue_.added_to(mixture_(mixture), cue);
    Tensor logits;
    Tensor draft;
    for (const Draft& stage : drafts_) {
      steps = stage.stack(std::move(steps), embedding);
      Tensor more = stage.write.of_normalized(steps);
      logits = &stage == &drafts_.front() ? std::move(more) : Backend::add(std::move(more), logits);
      draft = Backend::sigmoid(logits);
      steps = stage.read.added_to(std::move(steps), Backend::multiply(draft, loudness));
    }
    // The last stack says how the mask follows the draft, which it may turn over, and the inputs' detail.
    steps = Backend::normalize(last_(std::move(steps), embedding));
    logits = mask_.added_to(Backend::multiply(draft_slope_(steps), logits), steps);
    logits = Backend::add(std::move(logits), Backend::multiply(mixture_slope_(steps), mixture));
    logits = Backend::add(std::move(logits), Backend::multiply(cue_slope_(steps), cue));
    return {std::move(logits), std::move(draft)};
  }

 private:
  struct Draft {
    ConditionedTcn<Backend> stack;
    nn::Linear<Backend> write;
    nn::Linear<Backend> read;
  };

  nn::Linear<Backend> mixture_;
  nn::Linear<Backend> cue_;
  Tensor floor_;
  std::vector<Draft> drafts_;
  ConditionedTcn<Backend> last_;
  nn::Linear<Backend> mask_;
  nn::Linear<Backend> mixture_slope_;
  nn::Linear<Backend> cue_slope_;
  nn::Linear<Backend> draft_slope_;
};

/// The extractor with the multi-scale encoder and decoder of Ge et al., "SpEx+".
template <class Backend>
class WaveformNetwork {
 public:
  using Tensor = typename Backend::Tensor;

  WaveformNetwork(typename Backend::Parameters& parameters, const ExtractorShape& shape, int embedding)
      : bottleneck_(parameters, "extractor.bottleneck",
                    static_cast<int>(kFilterLengths.size()) * shape.filters, shape.channels) {
    for (int index = 0; index < shape.stacks; ++index)
      stacks_.emplace_back(parameters, stack_name(index), shape, embedding);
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
      encoded.push_back(Backend::relu(scale.encoder(Backend::channels(frames, 0, scale.length))));
      joined = encoded.size() == 1 ? encoded.back() : Backend::join(joined, encoded.back());
    }
    Tensor steps = bottleneck_.of_normalized(joined);
    for (const auto& stack : stacks_) steps = stack(std::move(steps), embedding);
    steps = Backend::normalize(std::move(steps));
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
  std::vector<ConditionedTcn<Backend>> stacks_;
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
