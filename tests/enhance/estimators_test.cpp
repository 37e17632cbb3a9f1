#include <cmath>
#include <numbers>

#include "earshot/eval/mixing.hpp"
#include "enhance/amplitude_estimator.hpp"
#include "enhance/harmonic_phase.hpp"
#include "enhance/noise_tracker.hpp"
#include "enhance/pitch_tracker.hpp"
#include "support/support.hpp"

namespace earshot::enhance {
namespace {

/// The posterior's E[A^β]^(1/β) for a noise power of 1, by brute force from the χ prior and the Gaussian
/// noise. Without `cosine`, the speech's phase is uniform.
double posterior_amplitude(double shape, double compression, double prior_snr, double posterior_snr,
                           std::optional<double> cosine) {
  const double observed = std::sqrt(posterior_snr);
  const int phases = cosine ? 1 : 200;
  const double centre = std::max(prior_snr / (shape + prior_snr) * observed * cosine.value_or(1), 0.0);
  const auto exponent = [&](double amplitude, double agreement) {
    return 2 * amplitude * observed * agreement - amplitude * amplitude * (1 + shape / prior_snr);
  };
  double moment = 0;
  double total = 0;
  for (int step = 0; step < 1500; ++step) {
    const double root = (step + 0.5) / 1500 * std::sqrt(centre + 6);
    const double amplitude = root * root;
    double density = 0;
    for (int phase = 0; phase < phases; ++phase) {
      const double agreement = cosine.value_or(std::cos((phase + 0.5) * std::numbers::pi / phases));
      density += std::exp(exponent(amplitude, agreement) - exponent(centre, cosine.value_or(1)));
    }
    density *= root * std::pow(amplitude, 2 * shape - 1);
    moment += density * std::pow(amplitude, compression);
    total += density;
  }
  return std::pow(moment / total, 1 / compression);
}

TEST(AmplitudeEstimator, MatchesThePosteriorToATenthOfAPercent) {
  std::mt19937 random(4);
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (const auto& [shape, compression] : {std::pair(0.5, 0.5), std::pair(1.0, 1.0), std::pair(0.75, 2.0)}) {
    const AmplitudeEstimator estimator(shape, compression);
    for (int trial = 0; trial < 40; ++trial) {
      const double prior_snr = std::pow(10, 1 + 2.5 * uniform(random));
      const double posterior_snr = std::pow(10, 1.3 + 2 * uniform(random));
      const double cosine = uniform(random);
      const double share = prior_snr / (shape + prior_snr);
      const Eigen::ArrayXf root_snr =
          Eigen::ArrayXf::Constant(1, static_cast<float>(std::sqrt(share * posterior_snr)));
      Eigen::ArrayXf factor(1);
      estimator.phase_blind(root_snr, factor);
      EXPECT_NEAR(std::sqrt(share) * factor[0] /
                      posterior_amplitude(shape, compression, prior_snr, posterior_snr, {}),
                  1, 1e-3);
      estimator.phase_sensitive(root_snr * static_cast<float>(cosine), factor);
      EXPECT_NEAR(std::sqrt(share) * factor[0] /
                      posterior_amplitude(shape, compression, prior_snr, posterior_snr, cosine),
                  1, 1e-3);
    }
  }
}

class NoiseTracking : public testing::TestWithParam<double> {
 protected:
  /// Feeds noise of this power, and returns the estimate's mean in dB.
  double feed(float power, double seconds) {
    double estimate_db = 0;
    for (int frame = 0; frame < std::lround(seconds / GetParam()); ++frame) {
      const Eigen::ArrayXf powers =
          Eigen::ArrayXf::NullaryExpr(200, [&] { return power * chance_(random_); });
      estimate_db = 10 * tracker_.update(powers).log10().mean();
    }
    return estimate_db;
  }

 private:
  NoiseTracker tracker_{200, GetParam(), 0.032};
  std::mt19937 random_{5};
  std::exponential_distribution<float> chance_;
};

TEST_P(NoiseTracking, FollowsNoiseButNotSyllablesOrSilence) {
  EXPECT_NEAR(feed(1, 2), 0, 2);
  EXPECT_NEAR(feed(1000, 0.25), 0, 2.5);
  EXPECT_NEAR(feed(1, 1), 0, 2);
  EXPECT_NEAR(feed(0, 5), 0, 2);
  EXPECT_NEAR(feed(100, 4), 20, 3);
  EXPECT_NEAR(feed(1, 1.5), 0, 2);
}

INSTANTIATE_TEST_SUITE_P(Hops, NoiseTracking, testing::Values(0.004, 0.016));

Audio vowel(AudioFormat format, double pitch_hz, double seconds) {
  Audio audio = tone(format, pitch_hz, seconds, 0.1F);
  for (int harmonic = 2; harmonic * pitch_hz < 3800; ++harmonic) {
    eval::mix_into(audio.samples,
                   tone(format, harmonic * pitch_hz, seconds, 0.1F / static_cast<float>(harmonic)).samples);
  }
  return audio;
}

TEST(HarmonicPhase, AgreesOnAndBesideHarmonicsOnlyAtTheRightPitch) {
  const auto agreement = [](float assumed_hz) {
    HarmonicPhase phase(100, 1, 31.25, 0.004);
    Eigen::ArrayXf last;
    StftAnalyzer({512, 64, Window::kHann}, 1).push(vowel({}, 210, 0.2).samples, [&](Spectrum spectrum) {
      last = phase.agreement(spectrum, assumed_hz);
    });
    return last;
  };
  const std::array near_harmonics{5, 6, 7, 8, 19, 20, 21, 39, 40, 41, 42};
  EXPECT_GT(agreement(210)(near_harmonics).minCoeff(), 0.98);
  EXPECT_LT(agreement(280)(near_harmonics).mean(), 0.5);
}

TEST(PitchTracker, FindsAVowelsPitchInNoiseAtAnyRateAndLevel) {
  for (const int rate_hz : {8000, 44100}) {
    for (const double pitch_hz : {75.0, 118.0, 205.0, 330.0}) {
      Audio audio = scenes::fan_noise({rate_hz, 1}, 2.4);
      eval::mix_into(std::span(audio.samples).subspan(2 * rate_hz),
                     vowel(audio.format, pitch_hz, 0.4).samples, 2);
      eval::set_rms(audio.samples, pitch_hz < 150 ? 1e-3F : 0.1F);
      PitchTracker tracker(audio.format, 8);
      tracker.push(std::span(audio.samples).first(2 * rate_hz));
      EXPECT_LT(tracker.pitch().voicing, 0.5) << rate_hz;
      tracker.push(std::span(audio.samples).subspan(2 * rate_hz));
      EXPECT_NEAR(tracker.pitch().frequency_hz / pitch_hz, 1, 0.015) << rate_hz << ", " << pitch_hz;
      EXPECT_GT(tracker.pitch().voicing, 0.6) << rate_hz << ", " << pitch_hz;
    }
  }
}

}  // namespace
}  // namespace earshot::enhance
