#include "enhance/network_frame.hpp"

#include "core/simd/fast_math.hpp"

namespace earshot::enhance {

Pitch NetworkFrame::pitch() const {
  const auto inner = voice.segment<kPitchClasses - 2>(1);
  const float peak = inner.maxCoeff();
  const Eigen::Index best = std::find(inner.begin(), inner.end() - 1, peak) - inner.begin();
  const Eigen::Array3f around = (voice.segment<3>(best) - peak).min(10.F).exp();
  const float pitch_class = static_cast<float>(best + 1) + (around[2] - around[0]) / around.sum();
  return {kLowestPitchHz * std::exp2(pitch_class / kPitchClassesPerOctave),
          fast_logistic(voice[kVoicingColumn])};
}

float NetworkFrame::speech_probability() const { return fast_logistic(voice[kSpeechColumn]); }

}  // namespace earshot::enhance
