#include "train/data/noisy_speech.hpp"

#include "earshot/core/stft.hpp"
#include "earshot/eval/mixing.hpp"
#include "enhance/denoiser_features.hpp"
#include "train/data/pitch_labels.hpp"

namespace earshot::train {
namespace {

using enhance::Bands;

constexpr StftShape kShape{.size = static_cast<int>(enhance::kFrameMs * kRateHz / 1000),
                           .hop = static_cast<int>(enhance::kNeuralHopMs * kRateHz / 1000)};
constexpr double kBinHz = static_cast<double>(kRateHz) / kShape.size;
/// What is part of the clean speech, and what then happens to speech and noise alike.
constexpr Chances kSpeechChances{
    .room = 0.15, .microphone = 0.9, .telephone = 0.02, .band_limit = 0.04, .codec = 0.04};
constexpr Chances kSharedChances{.telephone = 0.1, .band_limit = 0.14, .gain_change = 0.08};

/// Phrases at changing levels, mostly with pauses between them.
Samples phrases(const Recording& speaker, std::size_t length, int speed_percent, Random& random) {
  Samples speech = speaker.excerpt(random, length, speed_percent);
  Samples spaced(length);
  std::size_t used = 0;
  for (std::size_t at = random.chance(0.25) ? 0 : random.share(length, 0, 0.25); at < length;
       at += random.share(kRateHz, 0.1, 1)) {
    Samples phrase(std::min(random.share(kRateHz, 1, 4), length - at));
    std::copy_n(&speech[used], phrase.size(), phrase.begin());
    if (phrase.size() > 2) keep_between(phrase, 1, phrase.size() - 1);
    eval::mix_into(std::span(spaced).subspan(at), phrase,
                   eval::gain_from_db(random.between(random.chance(0.1) ? -15 : -3, 3)));
    used += phrase.size();
    at += phrase.size();
  }
  return spaced;
}

Eigen::ArrayXXcf spectra(const Samples& samples, const Eigen::ArrayXf& gains) {
  Eigen::ArrayXXcf frames(kShape.bins(), samples.size() / kShape.hop);
  Eigen::Index frame = 0;
  StftAnalyzer(kShape, 1).push(samples,
                               [&](Spectrum spectrum) { frames.col(frame++) = as_array(spectrum) * gains; });
  return frames;
}

/// The mean power of the frames within 25 dB of the loudest.
float active_power(const Eigen::ArrayXXcf& spectra) {
  const Eigen::ArrayXf power = spectra.abs2().colwise().sum();
  const auto active = (power >= 3e-3F * power.maxCoeff()).cast<float>();
  return (power * active).sum() / active.sum() + 1e-12F;
}

}  // namespace

Samples NoisySpeechMixer::draw_noise(std::size_t length, Random& random) const {
  Samples noise = random.chance(0.25)   ? augmentation_->acoustics().draw_babble(length, random)
                  : random.chance(0.12) ? augmentation_->draw_music(length, random)
                                        : augmentation_->draw_noise(length, random);
  eval::set_rms(noise, kSpeechLevel);
  return noise;
}

NoisySpeech NoisySpeechMixer::mix(Samples speech, Random& random) const {
  const Channel channel(*augmentation_, kSharedChances, random);
  speech = (*augmentation_)(std::move(speech), kSpeechChances, random);
  const PitchLabeller labeller(speech);
  const auto spectra_of = [&](Samples samples, const Eigen::ArrayXf& gains) {
    channel.filter(samples);
    return spectra(samples, gains);
  };
  Eigen::ArrayXXcf clean = spectra_of(speech, Eigen::ArrayXf::Ones(kShape.bins()));
  const bool is_heard = !random.chance(0.015);
  clean *= (is_heard ? 1 : 0) / std::sqrt(active_power(clean));

  const auto sub_bass = [&](double min_db, double max_db) -> Eigen::ArrayXXcf {
    const double corner_bins = random.between(0.3, 2);
    const Eigen::ArrayXf low_pass =
        (1 + (Eigen::ArrayXf::LinSpaced(kShape.bins(), 0, kShape.size / 2.F) / corner_bins).cube()).inverse();
    const Eigen::ArrayXXcf bass = spectra_of(eval::coloured_noise(speech.size(), random), low_pass);
    return bass * (eval::gain_from_db(random.between(min_db, max_db)) / std::sqrt(active_power(bass)));
  };
  // A clean recording has sub-bass of its own, from breath and from the building, and keeps it. In noise it
  // is rumble.
  const bool is_clean = random.chance(0.12);
  if (is_clean && random.chance(0.6)) clean += sub_bass(-40, -18);

  Eigen::ArrayXXcf noisy = Eigen::ArrayXXcf::Zero(clean.rows(), clean.cols());
  for (std::size_t parts = 1 + random.below(3); parts > 0; --parts) {
    const Samples samples = draw_noise(speech.size(), random);
    const Eigen::ArrayXXcf part =
        spectra_of(samples, eval::draw_equaliser(kShape.bins(), 7, random.between(-5, 1.5), random));
    noisy += part * (eval::gain_from_db(random.between(-15, 0)) / std::sqrt(part.abs2().sum() + 1e-12F));
  }
  const double snr_db = is_clean ? random.between(30, 70) : random.between(-4, 22);
  noisy = clean + noisy * (eval::gain_from_db(-snr_db) / std::sqrt(active_power(noisy)));

  if (!is_clean && random.chance(0.4)) noisy += sub_bass(-25, 3);

  const Bands bands(kShape.bins(), kBinHz);
  const Eigen::Index frames = clean.cols();
  NoisySpeech example{Matrix(frames, Bands::kCount), Matrix(frames, Bands::kCount),
                      Matrix(frames, Bands::kCount), Matrix(frames, 1)};
  Eigen::ArrayXf bins;
  for (Eigen::Index frame = 0; frame < frames; ++frame) {
    example.noisy_power.row(frame) = bands.sum(bins = noisy.col(frame).abs2());
    example.clean_power.row(frame) = bands.sum(bins = clean.col(frame).abs2());

    example.cross_power.row(frame) =
        bands.sum(bins = (clean.col(frame) * noisy.col(frame).conjugate()).real());
    example.pitch_hz(frame, 0) =
        is_heard ? labeller.pitch_hz(frame * kShape.hop + (kShape.hop - kShape.size) / 2) : 0;
  }
  return example;
}

NoisySpeech NoisySpeechMixer::training_example(double seconds, Random& random) const {
  const auto length = static_cast<std::size_t>(seconds * kRateHz);
  const Corpus& corpus = augmentation_->corpus();
  const auto talker = [&] {
    const Recording& speaker = corpus.speakers()[corpus.draw(random)];
    return phrases(speaker, length, 88 + 4 * static_cast<int>(random.below(8)), random);
  };
  Samples speech = talker();
  if (random.chance(0.06)) eval::mix_into(speech, talker(), eval::gain_from_db(random.between(-9, 0)));
  return mix(speech, random);
}

NoisySpeech NoisySpeechMixer::validation_example(double seconds, Random& random) const {
  const std::span<const Recording> speakers = augmentation_->corpus().validation_speakers();
  return mix(phrases(speakers[random.below(speakers.size())], static_cast<std::size_t>(seconds * kRateHz),
                     100, random),
             random);
}

}  // namespace earshot::train
