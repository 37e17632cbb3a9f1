#include "enhance/neural_guide.hpp"

#include "enhance/powers.hpp"

namespace earshot::enhance {
namespace {

float logistic(float logit) { return 1 / (1 + std::exp(-logit)); }

}  // namespace

NeuralGuide::NeuralGuide(Model model, AudioFormat format, StftShape shape)
    : model_(std::move(model)),
      bands_(shape.bins(), static_cast<double>(format.sample_rate_hz) / shape.size),
      states_(model_.impl().network.first_states()),
      bins_(shape.bins()),
      powers_(kMaxFrames, Bands::kCount),
      levels_(kMaxFrames, Bands::kCount),
      snrs_(kMaxFrames, Bands::kCount) {}

void NeuralGuide::push(Spectrum spectrum) {
  sum_channel_powers(spectrum, bins_.size(), bins_);
  const Bands::Values power = bands_.sum(bins_);
  features_.push(power);
  powers_.row(frames_) = power;
  levels_.row(frames_) = features_.levels();
  snrs_.row(frames_++) = features_.snrs();
}

void NeuralGuide::run() {
  output_ = model_.impl().network(levels_.topRows(frames_), snrs_.topRows(frames_), states_);
  frames_ = 0;
}

const Eigen::ArrayXf& NeuralGuide::speech_share(int frame) {
  const Bands::Values log_snr = output_.log_snr.row(frame);
  bands_.spread(log_snr.logistic(), powers_.row(frame), bins_);
  return bins_;
}

Pitch NeuralGuide::pitch(int frame) const {
  const auto logits = output_.voice.row(frame).array();
  Eigen::Index best = 0;
  const float peak = logits.segment<kPitchClasses - 2>(1).maxCoeff(&best);
  const Eigen::Array3f around = (logits.segment<3>(best) - peak).min(10.F).exp();
  const float pitch_class = static_cast<float>(best + 1) + (around[2] - around[0]) / around.sum();
  return {kLowestPitchHz * std::exp2(pitch_class / kPitchClassesPerOctave), logistic(logits[kVoicingColumn])};
}

float NeuralGuide::speech_probability(int frame) const {
  return logistic(output_.voice(frame, kSpeechColumn));
}

}  // namespace earshot::enhance
