#include "enhance/suppressor.hpp"

#include "core/arrays.hpp"
#include "enhance/amplitude_estimator.hpp"
#include "enhance/powers.hpp"

namespace earshot::enhance {
namespace {

constexpr float kShape = 0.5F;        // μ
constexpr float kCompression = 0.5F;  // β
/// The decision-directed estimate follows an onset within a few frames, whatever their spacing, so unlike the
/// averages this weight does not depend on the hop.
constexpr float kSnrMemory = 0.98F;
constexpr float kMinPriorSnr = 0.025F;  // −16 dB
constexpr float kMinShare = 1e-6F;
constexpr double kHighestHarmonicHz = 4000;
/// Above about this SNR, 18 dB, a bin's own phase is nearer to the speech's than the harmonic model's is.
constexpr float kTrustedPhaseSnr = 60;
/// At the network's hop an error of pitch turns the phase four times as far.
constexpr float kTrustedPhaseSnrAtLongHop = 2;
/// Each neighbour's share of a bin's gain. Sharp gains smear the frame in time, and ring.
constexpr float kGainSmoothing = 0.15F;

const AmplitudeEstimator& estimator() {
  static const AmplitudeEstimator tables(kShape, kCompression);
  return tables;
}

double seconds(int samples, AudioFormat format) {
  return static_cast<double>(samples) / format.sample_rate_hz;
}

}  // namespace

Suppressor::Suppressor(AudioFormat format, StftShape shape)
    : noise_tracker_(shape.bins(), seconds(shape.hop, format), seconds(shape.size, format)),
      voiced_bins_(std::min<Eigen::Index>(std::lround(kHighestHarmonicHz * seconds(shape.size, format)),
                                          shape.bins())),
      harmonic_phase_(static_cast<int>(voiced_bins_), format.channels, 1 / seconds(shape.size, format),
                      seconds(shape.hop, format)),
      power_(shape.bins()),
      per_noise_(shape.bins()),
      posterior_snr_(shape.bins()),
      speech_share_(shape.bins()),
      root_snr_(shape.bins()),
      factor_(shape.bins()),
      along_speech_(voiced_bins_),
      sensitive_factor_(voiced_bins_),
      gain_(shape.bins()),
      last_speech_power_(Eigen::ArrayXf::Zero(shape.bins())) {
  estimator();  // its tables are built here, and not on the audio path
}

const Eigen::ArrayXf& Suppressor::gains(Spectrum spectrum, const std::optional<Pitch>& pitch) {
  sum_channel_powers(spectrum, power_.size(), power_);
  per_noise_ = noise_tracker_.update(power_).inverse();
  posterior_snr_ = (power_ * per_noise_).max(1e-12F).min(1e12F);

  // ξ by the decision-directed rule of Ephraim and Malah, then G.
  speech_share_ =
      (kSnrMemory * last_speech_power_ * per_noise_ + (1 - kSnrMemory) * (posterior_snr_ - 1).max(0.F))
          .max(kMinPriorSnr)
          .min(1e12F);
  speech_share_ /= kShape + speech_share_;
  estimate(spectrum, pitch, kTrustedPhaseSnr);
  last_speech_power_ = factor_.square() * power_;

  const Eigen::Index inner = gain_.size() - 2;
  gain_ = factor_ = factor_.min(1.F);
  gain_.segment(1, inner) +=
      kGainSmoothing * (factor_.head(inner) + factor_.tail(inner) - 2 * factor_.segment(1, inner));
  return gain_;
}

const Eigen::ArrayXf& Suppressor::gains(Spectrum spectrum, const Eigen::ArrayXf& share_of_power,
                                        const std::optional<Pitch>& pitch) {
  const auto share = share_of_power.max(kMinShare).min(1 - kMinShare);
  posterior_snr_ = (1 - share).inverse();
  speech_share_ = share / (kShape * (1 - share) + share);
  estimate(spectrum, pitch, kTrustedPhaseSnrAtLongHop);
  gain_ = factor_.min(1.F);
  return gain_;
}

void Suppressor::reset() {
  noise_tracker_.reset();
  harmonic_phase_.reset();
  last_speech_power_.setZero();
}

/// From G and ζ, leaves the amplitudes over the noisy ones in `factor_`.
void Suppressor::estimate(Spectrum spectrum, const std::optional<Pitch>& pitch, float trusted_phase_snr) {
  root_snr_ = (speech_share_ * posterior_snr_).sqrt();
  estimator().phase_blind(root_snr_, factor_);
  if (pitch) {
    // Krawczyk et al., eq. 13. Its weight also fades in bins far above the noise, where a small error of
    // pitch would only damage the speech.
    const auto root_snr = root_snr_.head(voiced_bins_);
    auto factor = factor_.head(voiced_bins_);
    along_speech_ = root_snr * harmonic_phase_.agreement(spectrum, pitch->frequency_hz);
    estimator().phase_sensitive(along_speech_, sensitive_factor_);
    factor += pitch->voicing * trusted_phase_snr / (trusted_phase_snr + root_snr.square()) *
              (sensitive_factor_ - factor);
  }
  factor_ *= speech_share_ / root_snr_;
}

Eigen::ArrayXf phase_blind_gains(const Eigen::ArrayXf& share_of_power) {
  Eigen::ArrayXcf bins = Eigen::ArrayXcf::Ones(share_of_power.size());
  Suppressor suppressor({}, {.size = 2 * static_cast<int>(bins.size() - 1)});
  return suppressor.gains(as_span(bins), share_of_power, {});
}

}  // namespace earshot::enhance
