#include "enhance/neural_estimator.hpp"

#include "enhance/powers.hpp"

namespace earshot::enhance {

NeuralEstimator::NeuralEstimator(AudioFormat format, StftShape shape, const Options& options)
    : model_(options.model ? *options.model : Model()),
      finds_dryness_(options.dereverb && model_.impl().shape.version > 1),
      bands_(shape.bins(), static_cast<double>(format.sample_rate_hz) / shape.size,
             model_.impl().shape.version > 1 ? Bands::kCount : Bands::kBelowTreble),
      powers_(shape.bins()),
      states_(model_.impl().network.first_states()),
      in_bins_(shape.bins()) {
  const Model::Impl& model = model_.impl();
  if (!options.look_ahead || !model.ahead) return;
  look_ahead_.emplace(*model.ahead, finds_dryness_);
  const double rate_hz = format.sample_rate_hz;
  if (model.shape.refiner_blocks > 0)
    phase_features_.emplace(shape.bins(), format.channels, rate_hz / shape.size, shape.hop / rate_hz);
}

void NeuralEstimator::describe(Spectrum spectrum, NetworkFrame& frame) {
  sum_channel_powers(spectrum, powers_.size(), powers_);
  frame.power = bands_.sum(powers_);
  features_.push(frame.power);
  frame.levels = features_.levels();
  frame.snrs = features_.snrs();
  if (phase_features_) phase_features_->push(spectrum, frame.phases);
}

void NeuralEstimator::run(std::span<NetworkFrame> frames) {
  const Model::Impl::Network& network = model_.impl().network;
  Matrix steps(look_ahead_ ? std::ssize(frames) : 0, model_.impl().shape.channels);
  for (Eigen::Index first = 0; first < std::ssize(frames); first += kFramesTogether) {
    const Eigen::Index count = std::min<Eigen::Index>(std::ssize(frames) - first, kFramesTogether);
    const std::span<NetworkFrame> some = frames.subspan(first, count);
    Model::Impl::Network::Tensor levels(pool_, count, Bands::kCount);
    Model::Impl::Network::Tensor snrs(pool_, count, Bands::kCount);
    for (Eigen::Index step = 0; step < count; ++step) {
      levels.row(step) = some[step].levels;
      snrs.row(step) = some[step].snrs;
    }
    const auto output = network(levels, snrs, states_);
    for (Eigen::Index step = 0; step < count; ++step) {
      some[step].log_snr = output.log_snr.row(step);
      some[step].voice = output.voice.row(step);
    }
    if (look_ahead_) steps.middleRows(first, count) = output.steps;
    if (!finds_dryness_) continue;
    const auto dryness = network.dryness(output.steps, levels, snrs);
    for (Eigen::Index step = 0; step < count; ++step) some[step].dryness = dryness.row(step);
  }
  if (look_ahead_) look_ahead_->run(frames, steps);
}

const Eigen::ArrayXf& NeuralEstimator::speech_share(const NetworkFrame& frame) {
  Bands::Values share = frame.log_snr.logistic();
  // Speech is sparse above 8 kHz, so there the tracker can be trusted with what is steady, such as a whine.
  constexpr int kTreble = Bands::kCount - Bands::kBelowTreble;
  constexpr float kMargin = 2;
  const Bands::Values most = (kMargin * DenoiserFeatures::share_above_noise(frame.snrs)).max(0.F);
  share.tail<kTreble>() = share.tail<kTreble>().min(most.tail<kTreble>());
  bands_.spread(share, frame.power, in_bins_);
  return in_bins_;
}

const Eigen::ArrayXf& NeuralEstimator::dry_gains(const NetworkFrame& frame) {
  bands_.spread(frame.dryness.logistic(), frame.power, in_bins_);
  return in_bins_;
}

const Eigen::ArrayXf& NeuralEstimator::phase_shifts(const NetworkFrame& frame) {
  bands_.spread(frame.phase_shifts, frame.power, in_bins_);
  return in_bins_;
}

void NeuralEstimator::reset() {
  features_.reset();
  for (auto& state : states_) state.setZero();
}

}  // namespace earshot::enhance
