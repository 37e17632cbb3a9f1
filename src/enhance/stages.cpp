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

Batch Stages::make_batch(std::size_t max_hops) const {
  return {.samples = std::vector<float>(max_hops * hop_samples()),
          .spectra = Eigen::ArrayXXcf(shape_.bins() * channels_, max_hops),
          .pitches = std::vector<Pitch>(pitch_tracker_ ? max_hops : 0),
          .guides = std::vector<GuideFrame>(guide_ ? max_hops : 0)};
}

void Stages::analyze(Batch& batch) {
  for (std::size_t hop = 0; hop < batch.hops; ++hop) {
    std::span<const float> samples = samples_of(batch, hop);
    if (pitch_tracker_) {
      std::ranges::copy(samples, std::shift_left(delayed_.begin(), delayed_.end(), std::ssize(samples)));
      samples = std::span(delayed_).first(samples.size());
    }
    analyzer_.push(samples, [&](Spectrum spectrum) {
      batch.spectra.col(static_cast<Eigen::Index>(hop)) = as_array(spectrum);
      if (guide_) guide_->describe(spectrum, batch.guides[hop]);
    });
  }
}

void Stages::guide(Batch& batch) {
  if (guide_) guide_->run(std::span(batch.guides).first(batch.hops));
  for (std::size_t hop = 0; pitch_tracker_ && hop < batch.hops; ++hop) {
    pitch_tracker_->push(samples_of(batch, hop));
    batch.pitches[hop] = pitch_tracker_->pitch();
  }
}

void Stages::synthesize(Batch& batch) {
  for (std::size_t hop = 0; hop < batch.hops; ++hop) {
    const Spectrum spectrum(&batch.spectra(0, static_cast<Eigen::Index>(hop)), batch.spectra.rows());
    if (guide_) {
      const GuideFrame& frame = batch.guides[hop];
      suppressor_.apply(spectrum, guide_->speech_share(frame),
                        phase_blind_ ? std::nullopt : std::optional(frame.pitch()));
    } else {
      suppressor_.apply(spectrum, pitch_tracker_ ? std::optional(batch.pitches[hop]) : std::nullopt);
    }
    std::ranges::copy(synthesizer_.push(spectrum), samples_of(batch, hop).begin());
  }
}

std::span<float> Stages::samples_of(Batch& batch, std::size_t hop) const {
  return std::span(batch.samples).subspan(hop * hop_samples(), hop_samples());
}

}  // namespace earshot::enhance
