#include "enhance/neural_guide.hpp"

#include "core/simd/fast_math.hpp"
#include "enhance/powers.hpp"

namespace earshot::enhance {

Pitch GuideFrame::pitch() const {
  const auto inner = voice.segment<kPitchClasses - 2>(1);
  const float peak = inner.maxCoeff();
  const Eigen::Index best = std::find(inner.begin(), inner.end() - 1, peak) - inner.begin();
  const Eigen::Array3f around = (voice.segment<3>(best) - peak).min(10.F).exp();
  const float pitch_class = static_cast<float>(best + 1) + (around[2] - around[0]) / around.sum();
  return {kLowestPitchHz * std::exp2(pitch_class / kPitchClassesPerOctave),
          fast_logistic(voice[kVoicingColumn])};
}

float GuideFrame::speech_probability() const { return fast_logistic(voice[kSpeechColumn]); }

NeuralGuide::NeuralGuide(Model model, AudioFormat format, StftShape shape)
    : model_(std::move(model)),
      bands_(shape.bins(), static_cast<double>(format.sample_rate_hz) / shape.size),
      powers_(shape.bins()),
      states_(model_.impl().network.first_states()),
      shares_(shape.bins()) {}

void NeuralGuide::describe(Spectrum spectrum, GuideFrame& frame) {
  sum_channel_powers(spectrum, powers_.size(), powers_);
  frame.power = bands_.sum(powers_);
  features_.push(frame.power);
  frame.levels = features_.levels();
  frame.snrs = features_.snrs();
}

void NeuralGuide::run(std::span<GuideFrame> frames) {
  while (!frames.empty()) {
    const Eigen::Index count = std::min<Eigen::Index>(std::ssize(frames), kFramesTogether);
    Model::Impl::Network::Tensor levels(pool_, count, Bands::kCount);
    Model::Impl::Network::Tensor snrs(pool_, count, Bands::kCount);
    for (Eigen::Index step = 0; step < count; ++step) {
      levels.row(step) = frames[step].levels;
      snrs.row(step) = frames[step].snrs;
    }
    const auto output = model_.impl().network(levels, snrs, states_);
    for (Eigen::Index step = 0; step < count; ++step) {
      frames[step].log_snr = output.log_snr.row(step);
      frames[step].voice = output.voice.row(step);
    }
    frames = frames.subspan(count);
  }
}

void NeuralGuide::reset() {
  features_.reset();
  for (auto& state : states_) state.setZero();
}

const Eigen::ArrayXf& NeuralGuide::speech_share(const GuideFrame& frame) {
  bands_.spread(frame.log_snr.logistic(), frame.power, shares_);
  return shares_;
}

}  // namespace earshot::enhance
