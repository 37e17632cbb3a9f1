#include "train/data/noisy_speech.hpp"

#include "earshot/core/resample.hpp"
#include "earshot/eval/mixing.hpp"
#include "enhance/look_ahead_network.hpp"
#include "train/data/codec.hpp"
#include "train/data/pitch_labels.hpp"
#include "train/data/responses.hpp"
#include "train/data/synthetic_noise.hpp"

namespace earshot::train {
namespace {

using enhance::Bands;

/// What is part of the clean speech, and what then happens to speech and noise alike.
constexpr Chances kSpeechChances{.microphone = 0.9, .telephone = 0.02, .band_limit = 0.04, .codec = 0.03};
constexpr Chances kSharedChances{.telephone = 0.09, .band_limit = 0.1};

/// Speech at its own sample rate, and the hop that plays it at its speed.
struct Talk {
  Audio audio;
  int hop;
};

/// Phrases at changing levels, mostly with pauses between them.
Talk phrases(const Recording& speaker, double seconds, double speed, Random& random) {
  const int rate_hz = speaker.rate_hz();
  const int hop = hop_for(rate_hz, speed);
  const std::size_t length = static_cast<std::size_t>(seconds / kHopS) * hop;
  Samples spaced(length);
  std::size_t used = random.below(speaker.size());
  const double latest_start = random.chance(0.25) ? 0 : random.chance(0.85) ? 0.25 : 0.7;
  for (std::size_t at = random.share(length, 0, latest_start); at < length;
       at += random.share(rate_hz, 0.1, random.chance(0.9) ? 1 : 4)) {
    Samples phrase = speaker.stored(used, std::min(random.share(rate_hz, 1, 4), length - at));
    if (phrase.size() > 2) keep_between(phrase, 1, phrase.size() - 1);
    eval::mix_into(std::span(spaced).subspan(at), phrase,
                   eval::gain_from_db(random.between(random.chance(0.1) ? -15 : -3, 3)));
    used += phrase.size();
    at += phrase.size();
  }
  return {{{rate_hz, 1}, std::move(spaced)}, hop};
}

Matrix pitches_of(const Talk& talk) {
  const double ratio = static_cast<double>(kRateHz) / talk.audio.format.sample_rate_hz;
  const PitchLabeller labeller(resample(talk.audio, kRateHz).samples);
  const double hop = talk.hop * ratio;
  return Matrix::NullaryExpr(talk.audio.frames() / talk.hop, 1,
                             [&](Eigen::Index frame, Eigen::Index /*column*/) {
                               return labeller.pitch_hz(std::lround(static_cast<double>(frame) * hop)) *
                                      static_cast<float>(hop / kHopS / kRateHz);
                             });
}

Audio draw_room(const Acoustics& acoustics, int rate_hz, Random& random) {
  if (rate_hz != kRateHz || random.chance(0.65)) {
    const double reverberation_s = random.log_between(0.2, 1.3);
    return statistical_room_response(reverberation_s, random, rate_hz);
  }
  Audio response{{}, Samples(kRateHz * 3 / 4)};
  response.samples[0] = 1;
  acoustics.reverberate(response.samples, acoustics.draw_room(random), random);
  return response;
}

/// The direct sound, and the reflections as in a room that is nearly dead.
Audio early_part(Audio response) {
  constexpr double kKeptS = 0.005;
  constexpr double kReverberationS = 0.15;
  const double rate_hz = response.format.sample_rate_hz;
  const float peak = as_array(response.samples).abs().maxCoeff();
  const auto direct =
      std::ranges::find_if(response.samples, [&](float tap) { return std::abs(tap) > peak / 2; });
  const auto first =
      static_cast<std::size_t>(direct - response.samples.begin() + std::lround(kKeptS * rate_hz));
  response.samples.resize(first + std::lround(kReverberationS * rate_hz));
  const float kept = eval::gain_from_db(-60 / (kReverberationS * rate_hz));
  float gain = 1;
  for (float& tap : std::span(response.samples).subspan(first)) tap *= gain *= kept;
  return response;
}

/// Noise under the speech's envelope, less its harmonics and its bass.
void make_whisper(Spectrogram& speech, Random& random) {
  Eigen::ArrayXXf power = speech.abs2();
  const Eigen::Index bins = power.rows();
  for (Eigen::Index bin = 1; bin < bins; ++bin)
    power.row(bin) += 0.75F * (power.row(bin - 1) - power.row(bin));
  for (Eigen::Index bin = bins - 2; bin >= 0; --bin)
    power.row(bin) += 0.75F * (power.row(bin + 1) - power.row(bin));
  const int hop = static_cast<int>(bins - 1);
  Samples breath(power.cols() * hop);
  for (float& sample : breath) sample = static_cast<float>(random.between(-1, 1));
  const auto hz = Eigen::ArrayXf::LinSpaced(bins, 1, static_cast<float>(hop * kBinHz));
  const Eigen::ArrayXf high_pass =
      (1 + (static_cast<float>(random.between(600, 1500)) / hz).square()).inverse();
  speech = spectrogram_of(breath, hop, high_pass) * power.sqrt();
}

/// The band of the whole recording. One with treble may end anywhere, as lower rates and lossy files do.
Eigen::ArrayXf draw_shared_response(bool has_treble, Random& random) {
  const bool is_telephone = random.chance(kSharedChances.telephone);
  Eigen::ArrayXf gains = draw_response(kSharedChances, is_telephone, random);
  if (!has_treble) return gains;
  gains = with_treble(gains, bins_at(kFullRateHz), random);
  if (random.chance(0.5))
    gains.tail(static_cast<Eigen::Index>(random.below(gains.size() - kResponseBins))) = 0;
  return gains;
}

/// Each frame's gain in power: a sudden or a slow change of level, or a stretch of silence, digital or not.
Eigen::ArrayXf draw_level_changes(Eigen::Index frames, Random& random) {
  const auto some = [&](double low, double high) {
    return static_cast<Eigen::Index>(random.share(frames, low, high));
  };
  const auto power = [&](double low_db, double high_db) {
    return eval::gain_from_db(2 * random.between(low_db, high_db));
  };
  Eigen::ArrayXf gains = Eigen::ArrayXf::Ones(frames);
  if (random.chance(0.08)) gains = Eigen::ArrayXf::LinSpaced(frames, 0, std::log(power(-20, 20))).exp();
  if (random.chance(0.12)) {
    const float step = power(-30, 30);
    gains.tail(some(0.3, 0.95)) *= step;
  }
  if (random.chance(0.14)) {
    const Eigen::Index length = std::min<Eigen::Index>(some(0.02, 0.3), 100);
    const Eigen::Index start = random.chance(0.6) ? 0 : std::min(some(0, 1.2), frames - length);
    gains.segment(start, length) *= random.chance(0.6) ? 0 : power(-70, -35);
  }
  return gains;
}

struct Mixture {
  Spectrogram noisy;
  Spectrogram clean;
  Spectrogram dry;  ///< Empty if there is no room.
  Matrix pitch_hz;
};

void add_at(Spectrogram& sum, const Spectrogram& part, double level_db) {
  sum += part * (eval::gain_from_db(level_db) / std::sqrt(active_power(part)));
}

/// Fills `noisy`.
void add_noise(Mixture& mixture, const NoiseSources& sources, const Eigen::ArrayXf& response,
               double min_snr_db, Random& random) {
  const Eigen::Index frames = mixture.clean.cols();
  const auto sub_bass = [&] {
    constexpr int kBins = 32;
    const int hop = hop_for(kRateHz, 1);
    const double corner_bins = random.between(0.3, 2);
    const Eigen::ArrayXf low_pass =
        (1 + (Eigen::ArrayXf::LinSpaced(kBins, 0, kBins - 1) / corner_bins).cube()).inverse();
    return spectrogram_of(eval::coloured_noise(frames * hop, random), hop, low_pass * response.head(kBins));
  };
  const auto add_sub_bass = [&](Spectrogram& sum, const Spectrogram& bass, float gain) {
    if (sum.size() > 0) sum.topRows(bass.rows()) += bass * (gain / std::sqrt(active_power(bass)));
  };
  // A clean recording has sub-bass of its own, from breath and from the building, and keeps it. In noise it
  // is rumble.
  const bool is_clean = random.chance(0.14);
  if (is_clean && random.chance(0.65)) {
    const Spectrogram bass = sub_bass();
    const float gain = eval::gain_from_db(random.between(-40, -17));
    add_sub_bass(mixture.clean, bass, gain);
    add_sub_bass(mixture.dry, bass, gain);
  }
  Spectrogram noise = Spectrogram::Zero(response.size(), frames);
  for (std::size_t parts = 1 + random.below(3); parts > 0; --parts) {
    const Spectrogram part = sources.draw(frames, response, random);
    add_at(noise, part, random.between(-15, 0));
  }
  mixture.noisy = mixture.clean;
  add_at(mixture.noisy, noise, is_clean ? -random.between(30, 70) : -random.between(min_snr_db, 22));
  if (!is_clean && random.chance(0.4)) {
    const Spectrogram bass = sub_bass();
    add_sub_bass(mixture.noisy, bass, eval::gain_from_db(random.between(-25, 3)));
  }
  if (random.chance(response.size() > kResponseBins ? 0.15 : 0.02)) {
    const int hop = static_cast<int>(response.size() - 1);
    const Spectrogram tones = spectrogram_of(whine(frames * hop, random), hop, Eigen::ArrayXf::Ones(hop + 1));
    add_at(mixture.noisy, tones, random.between(-45, -5));
  }
}

NoisySpeech described(const Mixture& mixture, const Eigen::ArrayXf& level_changes) {
  const auto bin_count = static_cast<int>(mixture.noisy.rows());
  const Eigen::Index frames = mixture.noisy.cols();
  const Bands bands(bin_count, kBinHz);
  const Bands fine_bands(bin_count, kBinHz, Bands::kFine);
  enhance::DenoiserFeatures features;
  enhance::PhaseFeatures phase_features(bin_count, 1, kBinHz, kHopS);
  enhance::PhaseFeatures::Values phases;
  const Matrix blank(frames, Bands::kCount);
  NoisySpeech example{blank,
                      blank,
                      Matrix(frames * enhance::kPatches, enhance::kPatchFeatures),
                      blank,
                      blank,
                      blank,
                      blank,
                      Matrix(frames, Bands::kFine),
                      mixture.pitch_hz};
  Eigen::ArrayXf bins;
  Eigen::ArrayXcf spectrum;
  for (Eigen::Index frame = 0; frame < frames; ++frame) {
    const Bands::Values noisy = bands.sum(bins = mixture.noisy.col(frame).abs2());
    features.push(noisy * level_changes[frame]);
    phase_features.push(as_span(spectrum = mixture.noisy.col(frame) * std::sqrt(level_changes[frame])),
                        phases);
    example.levels.row(frame) = features.levels();
    example.snrs.row(frame) = features.snrs();
    enhance::write_patches(features.levels(), features.snrs(), phases, frame, example.patches);

    // What the network hears as silence has no loss.
    const float heard = level_changes[frame] > 5e-4F ? 1 : 0;
    example.pitch_hz(frame, 0) *= heard;
    example.noisy_power.row(frame) = heard * noisy;
    example.dry_power.row(frame) = example.clean_power.row(frame) =
        heard * bands.sum(bins = mixture.clean.col(frame).abs2());
    if (mixture.dry.size() > 0)
      example.dry_power.row(frame) = heard * bands.sum(bins = mixture.dry.col(frame).abs2());
    spectrum = mixture.clean.col(frame) * mixture.noisy.col(frame).conjugate();
    example.along.row(frame) = heard * bands.sum(bins = spectrum.real());
    example.across.row(frame) = heard * fine_bands.sum(bins = spectrum.imag()).head<Bands::kFine>();
  }
  return example;
}

NoisySpeech mix(Talk talk, const Acoustics& acoustics, const NoiseSources& sources, double room_chance,
                Random& random) {
  const int rate_hz = talk.audio.format.sample_rate_hz;
  const Eigen::ArrayXf shared = draw_shared_response(random.chance(rate_hz > kRateHz ? 0.75 : 0.15), random);
  const bool is_telephone = random.chance(kSpeechChances.telephone);
  const Eigen::ArrayXf own =
      shared * with_treble(draw_response(kSpeechChances, is_telephone, random), shared.size(), random);
  Samples& speech = talk.audio.samples;
  if (rate_hz == kRateHz && random.chance(kSpeechChances.codec))
    pass_through_codec(speech, is_telephone, random);

  Mixture mixture{.pitch_hz = pitches_of(talk)};
  if (random.chance(room_chance)) {
    const Audio room = draw_room(acoustics, rate_hz, random);
    mixture.dry = spectrogram_of(eval::convolve(speech, early_part(room)).samples, talk.hop, own);
    speech = eval::convolve(speech, room).samples;
  }
  mixture.clean = spectrogram_of(speech, talk.hop, own);
  const bool whispers = mixture.dry.size() == 0 && random.chance(0.02);
  if (whispers) make_whisper(mixture.clean, random);
  const bool is_heard = !random.chance(0.03);
  if (whispers || !is_heard) mixture.pitch_hz.setZero();
  const float gain = is_heard ? 1 / std::sqrt(active_power(mixture.clean)) : 0;
  mixture.clean *= gain;
  mixture.dry *= gain;
  add_noise(mixture, sources, shared, whispers ? 8 : -4, random);
  return described(mixture, draw_level_changes(mixture.clean.cols(), random));
}

}  // namespace

NoisySpeechMixer::NoisySpeechMixer(const Augmentation& augmentation)
    : augmentation_(&augmentation),
      training_noises_(augmentation, augmentation.corpus().noises(), augmentation.corpus().music()),
      validation_noises_(augmentation.corpus().validation_noises().empty()
                             ? training_noises_
                             : NoiseSources(augmentation, augmentation.corpus().validation_noises(), {})) {}

NoisySpeech NoisySpeechMixer::training_example(double seconds, double room_chance, Random& random) const {
  const Corpus& corpus = augmentation_->corpus();
  const double speed = random.between(0.86, 1.14);
  const auto speaker = [&] { return &corpus.speakers()[corpus.draw(random)]; };
  Talk talk = phrases(*speaker(), seconds, speed, random);
  if (const Recording* other = speaker();
      other->rate_hz() == talk.audio.format.sample_rate_hz && random.chance(0.12)) {
    const Talk second = phrases(*other, seconds, speed, random);
    eval::mix_into(talk.audio.samples, second.audio.samples, eval::gain_from_db(random.between(-9, 0)));
  }
  return mix(std::move(talk), augmentation_->acoustics(), training_noises_, room_chance, random);
}

NoisySpeech NoisySpeechMixer::validation_example(double seconds, double room_chance, Random& random) const {
  const std::span<const Recording> speakers = augmentation_->corpus().validation_speakers();
  return mix(phrases(speakers[random.below(speakers.size())], seconds, 1, random), augmentation_->acoustics(),
             validation_noises_, room_chance, random);
}

}  // namespace earshot::train
