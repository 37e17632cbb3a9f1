#include "enhance/stages.hpp"

#include <algorithm>

#include "core/check.hpp"

namespace earshot::enhance {
namespace {

StftShape shape_for(AudioFormat format, const Options& options) {
  const double hop_ms = options.hop_ms.value_or(options.method == Method::kPhase ? 4 : kNeuralHopMs);
  in_range("the hop in ms", hop_ms, 1, 16);
  if (options.method == Method::kNeural && hop_ms != kNeuralHopMs)
    fail("the hop in ms is ", hop_ms, "; the neural method takes only ", kNeuralHopMs);
  // The refiner needs bins that match its bands. A stream keeps to sizes that no FFT allocates for.
  if (options.method == Method::kNeural && options.look_ahead) return neural_shape(format.sample_rate_hz);
  return StftShape::near(format.sample_rate_hz, kFrameMs, hop_ms);
}

std::vector<Sidechain> sidechains_for(AudioFormat format, StftShape shape, const Options& options) {
  std::vector<Sidechain> sidechains;
  if (format.channels == 1 || options.link == Link::kAlways) {
    sidechains.emplace_back(format, std::nullopt, shape, options);
    return sidechains;
  }
  sidechains.reserve(format.channels);
  for (int channel = 0; channel < format.channels; ++channel)
    sidechains.emplace_back(format, channel, shape, options);
  return sidechains;
}

}  // namespace

float Batch::speech_probability(std::size_t hop) const {
  float highest = 0;
  for (const HopEstimates& own : estimates) highest = std::max(highest, own.frames[hop].speech_probability());
  return highest;
}

std::size_t Batch::bytes() const {
  return std::span(samples).size_bytes() + as_span(spectra).size_bytes() +
         estimates.size() * std::span(estimates[0].frames).size_bytes();
}

Stages::Stages(AudioFormat format, const Options& options)
    : channels_(format.checked().channels),
      shape_(shape_for(format, options)),
      floor_(options.max_attenuation_db.value_or(options.method == Method::kNeural ? 45 : 18),
             static_cast<double>(shape_.hop) / format.sample_rate_hz),
      sidechains_(sidechains_for(format, shape_, options)),
      look_ahead_frames_(sidechains_.front().look_ahead_frames()),
      delayed_(static_cast<std::size_t>(look_ahead_frames_) * channels_ + hop_samples()),
      analyzer_(shape_, channels_),
      waiting_(
          Eigen::ArrayXXcf::Zero(Eigen::Index{shape_.bins()} * channels_, sidechains_.front().delay_hops())),
      gains_(shape_.bins(), std::ssize(sidechains_)),
      phase_shifts_(sidechains_.front().corrects_phase()
                        ? Bands::bins_of(Bands::kFine, shape_.bins(),
                                         static_cast<double>(format.sample_rate_hz) / shape_.size)
                        : 0,
                    gains_.cols()),
      synthesizer_(shape_, channels_),
      silence_(static_cast<std::size_t>(shape_.bins()) * channels_) {
  if (options.dereverb) wpe_.emplace(format, shape_);
  if (channels_ > 1 && options.link == Link::kAuto) link_.emplace(format, shape_);
}

Batch Stages::make_batch(std::size_t max_hops) const {
  return {.samples = std::vector<float>(max_hops * hop_samples()),
          .spectra = Eigen::ArrayXXcf(shape_.bins() * channels_, max_hops),
          .estimates =
              std::vector<HopEstimates>(sidechains_.size(), sidechains_.front().make_estimates(max_hops))};
}

void Stages::analyze(Batch& batch) {
  for (std::size_t hop = 0; hop < batch.hops; ++hop) {
    std::span<const float> samples = samples_of(batch, hop);
    if (look_ahead_frames_ > 0) {
      std::ranges::copy(samples, std::shift_left(delayed_.begin(), delayed_.end(), std::ssize(samples)));
      samples = std::span(delayed_).first(samples.size());
    }
    analyzer_.push(samples, [&](Spectrum spectrum) {
      if (wpe_) wpe_->dereverberate(spectrum);
      auto column = batch.spectra.col(static_cast<Eigen::Index>(hop));
      column = as_array(spectrum);
      if (looks_ahead()) column.swap(waiting_.col(oldest_++ % waiting_.cols()));
      for (std::size_t i = 0; i < sidechains_.size(); ++i)
        sidechains_[i].describe(spectrum, batch.estimates[i], hop);
    });
  }
}

void Stages::estimate(Batch& batch) {
  const std::span<const float> samples = std::span(batch.samples).first(batch.hops * hop_samples());
  for (std::size_t i = 0; i < sidechains_.size(); ++i) sidechains_[i].estimate(samples, batch.estimates[i]);
}

void Stages::synthesize(Batch& batch) {
  for (std::size_t hop = 0; hop < batch.hops; ++hop) {
    const Spectrum spectrum(&batch.spectra(0, static_cast<Eigen::Index>(hop)), batch.spectra.rows());
    for (Eigen::Index i = 0; i < gains_.cols(); ++i) {
      sidechains_[i].find_gains(spectrum, batch.estimates[i], hop, gains_.col(i));
      if (phase_shifts_.size() > 0)
        phase_shifts_.col(i) =
            sidechains_[i].phase_shifts(batch.estimates[i], hop).head(phase_shifts_.rows());
    }
    if (link_) link_->share(spectrum, gains_);
    const float floor = floor_.next();
    scale(spectrum, floor);
    if (phase_shifts_.size() > 0) turn(spectrum, floor);
    std::ranges::copy(synthesizer_.push(spectrum), samples_of(batch, hop).begin());
  }
}

void Stages::reset() {
  floor_.reset();
  for (Sidechain& sidechain : sidechains_) sidechain.reset();
  std::ranges::fill(delayed_, 0.F);
  analyzer_.finish([](Spectrum) {});
  if (wpe_) wpe_->reset();
  if (link_) link_->reset();
  for (int owed = shape_.delay(); owed > 0; owed -= shape_.hop) synthesizer_.push(silence_);
}

void Stages::scale(Spectrum spectrum, float floor) {
  gains_ = gains_.max(floor);
  const std::span<const float> gains = as_span(gains_);
  for (; !spectrum.empty(); spectrum = spectrum.subspan(gains.size())) {
    for (std::size_t bin = 0; bin < gains.size(); ++bin) spectrum[bin] *= gains[bin];
  }
}

/// The phase shifts fade as the floor rises, so that no attenuation is no change.
void Stages::turn(Spectrum spectrum, float floor) {
  if (link_) link_->share_too(phase_shifts_);
  phase_shifts_ *= 1 - floor;
  cosines_ = phase_shifts_.cos();
  sines_ = phase_shifts_.sin();
  for (Eigen::Index channel = 0; channel < channels_; ++channel) {
    const Eigen::Index sidechain = channel % phase_shifts_.cols();
    const Spectrum bins = spectrum.subspan(channel * shape_.bins());
    for (Eigen::Index bin = 0; bin < phase_shifts_.rows(); ++bin)
      bins[bin] *= std::complex(cosines_(bin, sidechain), sines_(bin, sidechain));
  }
}

std::span<float> Stages::samples_of(Batch& batch, std::size_t hop) const {
  return std::span(batch.samples).subspan(hop * hop_samples(), hop_samples());
}

}  // namespace earshot::enhance
