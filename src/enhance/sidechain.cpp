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

std::optional<NeuralEstimator> estimator_for(AudioFormat format, StftShape shape, const Options& options) {
  if (options.method == Method::kNeural) return NeuralEstimator(format, shape, options);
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
      estimator_(estimator_for(own_format_, shape, options)),
      suppressor_(own_format_, shape) {}

HopEstimates Sidechain::make_estimates(std::size_t max_hops) const {
  return {.pitches = std::vector<Pitch>(pitch_tracker_ ? max_hops : 0),
          .frames = std::vector<NetworkFrame>(estimator_ ? max_hops : 0)};
}

void Sidechain::describe(Spectrum spectrum, HopEstimates& estimates, std::size_t hop) {
  if (estimator_) estimator_->describe(own_part(spectrum), estimates.frames[hop]);
}

void Sidechain::estimate(std::span<const float> interleaved, HopEstimates& estimates) {
  const std::size_t hop_samples = shape_.hop * stream_channels_;
  const std::size_t hops = interleaved.size() / hop_samples;
  if (estimator_) estimator_->run(std::span(estimates.frames).first(hops));
  for (std::size_t hop = 0; pitch_tracker_ && hop < hops; ++hop) {
    pitch_tracker_->push(own_part(interleaved.subspan(hop * hop_samples, hop_samples)));
    estimates.pitches[hop] = pitch_tracker_->pitch();
  }
}

void Sidechain::find_gains(Spectrum spectrum, const HopEstimates& estimates, std::size_t hop,
                           Eigen::Ref<Eigen::ArrayXf> gains) {
  if (!estimator_) {
    gains = suppressor_.gains(own_part(spectrum),
                              pitch_tracker_ ? std::optional(estimates.pitches[hop]) : std::nullopt);
    return;
  }
  const NetworkFrame& frame = estimates.frames[hop];
  gains = suppressor_.gains(own_part(spectrum), estimator_->speech_share(frame),
                            phase_blind_ ? std::nullopt : std::optional(frame.pitch()));
  if (estimator_->finds_dryness()) gains *= estimator_->dry_gains(frame);
}

const Eigen::ArrayXf& Sidechain::phase_shifts(const HopEstimates& estimates, std::size_t hop) {
  if (!estimator_) fail("only the neural method turns the phase");
  return estimator_->phase_shifts(estimates.frames[hop]);
}

void Sidechain::reset() {
  if (pitch_tracker_) pitch_tracker_->reset();
  if (estimator_) estimator_->reset();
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
