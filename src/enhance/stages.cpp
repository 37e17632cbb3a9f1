#include "enhance/stages.hpp"

#include <algorithm>

#include "core/check.hpp"

namespace earshot::enhance {
namespace {

/// Pitch changes little in this time, so shorter hops share an estimate.
constexpr double kPitchHopMs = 12;

StftShape shape_for(AudioFormat format, const Options& options) {
  const double hop_ms = options.hop_ms.value_or(options.method == Method::kPhase ? 4 : kNeuralHopMs);
  in_range("the hop in ms", hop_ms, 1, 16);
  if (options.method == Method::kNeural && hop_ms != kNeuralHopMs)
    fail("the hop in ms is ", hop_ms, "; the neural method takes only ", kNeuralHopMs);
  return StftShape::near(format.sample_rate_hz, kFrameMs, hop_ms);
}

double attenuation_of(const Options& options) {
  const double decibels = options.max_attenuation_db.value_or(options.method == Method::kNeural ? 30 : 18);
  return in_range("the maximum attenuation in dB", decibels, 0, 60);
}

std::optional<PitchTracker> tracker_for(AudioFormat format, StftShape shape, const Options& options) {
  if (options.method != Method::kPhase || options.phase_blind) return {};
  const double hop_ms = 1000.0 * shape.hop / format.sample_rate_hz;
  return PitchTracker(format, hop_ms * std::max(std::round(kPitchHopMs / hop_ms), 1.0));
}

std::optional<NeuralGuide> guide_for(AudioFormat format, StftShape shape, const Options& options) {
  if (options.method == Method::kNeural)
    return NeuralGuide(options.model ? *options.model : Model(), format, shape);
  if (options.model) fail("only the neural method takes a model");
  return {};
}

}  // namespace

Stages::Stages(AudioFormat format, const Options& options)
    : channels_(format.checked().channels),
      shape_(shape_for(format, options)),
      phase_blind_(options.phase_blind),
      pitch_tracker_(tracker_for(format, shape_, options)),
      guide_(guide_for(format, shape_, options)),
      look_ahead_frames_(pitch_tracker_ ? (pitch_tracker_->shape().size - shape_.size) / 2 : 0),
      delayed_(static_cast<std::size_t>(look_ahead_frames_) * channels_ + hop_samples()),
      analyzer_(shape_, channels_),
      suppressor_(format, shape_, attenuation_of(options)),
      synthesizer_(shape_, channels_) {}

std::vector<Hop> Stages::make_hops(std::size_t count) const {
  return std::vector<Hop>(count, {.samples = std::vector<float>(pitch_tracker_ ? hop_samples() : 0),
                                  .spectrum = Eigen::ArrayXcf::Zero(Eigen::Index{shape_.bins()} * channels_),
                                  .speech_share = Eigen::ArrayXf::Zero(guide_ ? shape_.bins() : 0)});
}

void Stages::analyze(std::span<const float> samples, Hop& hop) {
  if (pitch_tracker_) {
    std::ranges::copy(samples, hop.samples.begin());
    std::ranges::copy(samples, std::shift_left(delayed_.begin(), delayed_.end(), std::ssize(samples)));
    samples = std::span(delayed_).first(samples.size());
  }
  analyzer_.push(samples, [&](Spectrum spectrum) { hop.spectrum = as_array(spectrum); });
}

void Stages::guide(std::span<Hop> hops) {
  for (std::size_t index = 0; pitch_tracker_ && index < hops.size(); ++index) {
    pitch_tracker_->push(hops[index].samples);
    hops[index].pitch = pitch_tracker_->pitch();
  }
  while (guide_ && !hops.empty()) {
    const std::span<Hop> run = hops.first(std::min<std::size_t>(hops.size(), NeuralGuide::kMaxFrames));
    for (Hop& hop : run) guide_->push(as_span(hop.spectrum));
    guide_->run();
    for (int frame = 0; Hop & hop : run) {
      hop.speech_share = guide_->speech_share(frame);
      if (!phase_blind_) hop.pitch = guide_->pitch(frame);
      hop.speech_probability = guide_->speech_probability(frame++);
    }
    hops = hops.subspan(run.size());
  }
}

std::span<const float> Stages::synthesize(Hop& hop) {
  const Spectrum spectrum = as_span(hop.spectrum);
  guide_ ? suppressor_.apply(spectrum, hop.speech_share, hop.pitch) : suppressor_.apply(spectrum, hop.pitch);
  return synthesizer_.push(spectrum);
}

}  // namespace earshot::enhance
