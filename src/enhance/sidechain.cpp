#include "enhance/sidechain.hpp"

#include <algorithm>

#include "core/check.hpp"

namespace earshot::enhance {
namespace {

/// Pitch changes little in this time, so shorter hops share an estimate.
constexpr double kPitchHopMs = 12;

std::optional<PitchTracker> tracker_for(AudioFormat format, StftShape shape, const Options& options) {
  if (options.method != Method::kPhase || options.phase_blind) return {};
  const double hop_ms = 1000.0 * shape.hop / format.sample_rate_hz;
  return PitchTracker(format, hop_ms * std::max(std::round(kPitchHopMs / hop_ms), 1.0));
}

std::optional<NeuralGuide> guide_for(AudioFormat format, StftShape shape, const Options& options) {
  if (options.method == Method::kNeural) return NeuralGuide(format, shape, options);
  if (options.model) fail("only the neural method takes a model");
  return {};
}

}  // namespace

Sidechain::Sidechain(AudioFormat format, std::optional<int> channel, StftShape shape, const Options& options)
    : stream_channels_(format.channels),
      first_channel_(channel.value_or(0)),
      own_format_{format.sample_rate_hz, channel ? 1 : format.channels},
      shape_(shape),
      phase_blind_(options.phase_blind),
      pitch_tracker_(tracker_for(own_format_, shape, options)),
      own_hop_(channel ? shape.hop : 0),
      guide_(guide_for(own_format_, shape, options)),
      suppressor_(own_format_, shape) {}

Cues Sidechain::make_cues(std::size_t max_hops) const {
  return {.pitches = std::vector<Pitch>(pitch_tracker_ ? max_hops : 0),
          .guides = std::vector<GuideFrame>(guide_ ? max_hops : 0)};
}

void Sidechain::describe(Spectrum spectrum, Cues& cues, std::size_t hop) {
  if (guide_) guide_->describe(own_part(spectrum), cues.guides[hop]);
}

void Sidechain::guide(std::span<const float> interleaved, Cues& cues) {
  const std::size_t hop_samples = shape_.hop * stream_channels_;
  const std::size_t hops = interleaved.size() / hop_samples;
  if (guide_) guide_->run(std::span(cues.guides).first(hops));
  for (std::size_t hop = 0; pitch_tracker_ && hop < hops; ++hop) {
    pitch_tracker_->push(own_part(interleaved.subspan(hop * hop_samples, hop_samples)));
    cues.pitches[hop] = pitch_tracker_->pitch();
  }
}

void Sidechain::find_gains(Spectrum spectrum, const Cues& cues, std::size_t hop,
                           Eigen::Ref<Eigen::ArrayXf> gains) {
  if (!guide_) {
    gains = suppressor_.gains(own_part(spectrum),
                              pitch_tracker_ ? std::optional(cues.pitches[hop]) : std::nullopt);
    return;
  }
  const GuideFrame& frame = cues.guides[hop];
  gains = suppressor_.gains(own_part(spectrum), guide_->speech_share(frame),
                            phase_blind_ ? std::nullopt : std::optional(frame.pitch()));
  if (guide_->finds_dryness()) gains *= guide_->dry_gains(frame);
}

const Eigen::ArrayXf& Sidechain::turns(const Cues& cues, std::size_t hop) {
  if (!guide_) fail("only the neural method turns the phase");
  return guide_->turns(cues.guides[hop]);
}

void Sidechain::reset() {
  if (pitch_tracker_) pitch_tracker_->reset();
  if (guide_) guide_->reset();
  suppressor_.reset();
}

int Sidechain::look_ahead_frames() const {
  return pitch_tracker_ ? (pitch_tracker_->shape().size - shape_.size) / 2 : 0;
}

Spectrum Sidechain::own_part(Spectrum spectrum) const {
  const std::size_t bins = shape_.bins();
  return spectrum.subspan(first_channel_ * bins, own_format_.channels * bins);
}

std::span<const float> Sidechain::own_part(std::span<const float> hop) {
  if (own_hop_.empty()) return hop;
  for (std::size_t frame = 0; frame < own_hop_.size(); ++frame)
    own_hop_[frame] = hop[frame * stream_channels_ + first_channel_];
  return own_hop_;
}

}  // namespace earshot::enhance
