#include "train/data/augmentation.hpp"

#include "core/arrays.hpp"
#include "core/parallel/parallel.hpp"
#include "earshot/eval/mixing.hpp"
#include "train/data/codec.hpp"
#include "train/data/responses.hpp"
#include "train/data/synthetic_noise.hpp"

namespace earshot::train {
namespace {

constexpr std::size_t kMaxSyntheticNoises = 360;

/// Another speed makes another machine, or another key.
int draw_speed_percent(Random& random) {
  return random.chance(0.5) ? 100 : 60 + 10 * static_cast<int>(random.below(10));
}

}  // namespace

Eigen::ArrayXf draw_response(const Chances& chances, bool is_telephone, Random& random) {
  Eigen::ArrayXf gains = Eigen::ArrayXf::Ones(kResponseBins);
  if (random.chance(chances.microphone)) gains = microphone_gains(random);
  if (is_telephone) {
    gains *= telephone_gains(random);
  } else if (random.chance(chances.band_limit)) {
    gains *= band_limit_gains(random);
  }
  return gains;
}

Augmentation::Augmentation(const Corpus& corpus)
    : corpus_(&corpus),
      acoustics_(corpus),
      synthetic_(std::min(kMaxSyntheticNoises, corpus.speakers().size())) {
  in_parallel(synthetic_.size(), [&](std::size_t index) {
    constexpr std::array kKinds{clatter, hum, clatter, applause, clatter, beeps};
    Random random(1, index);
    Samples noise = kKinds.at(index % kKinds.size())(12UL * kRateHz, random);
    if (random.chance(0.7)) acoustics_.reverberate(noise, acoustics_.draw_room(random), random);
    synthetic_[index] = Recording(std::move(noise));
  });
}

Samples Augmentation::draw_noise(std::size_t length, Random& random) const {
  const int speed_percent = draw_speed_percent(random);
  if (!random.chance(0.16)) return acoustics_.draw_noise(length, speed_percent, random);
  return draw_synthetic(random).excerpt(random, length, speed_percent);
}

Samples Augmentation::draw_music(std::size_t length, Random& random) const {
  if (corpus_->music().empty()) return draw_noise(length, random);
  const int speed_percent = draw_speed_percent(random);
  return eval::draw_sound(corpus_->music(), random).excerpt(random, length, speed_percent);
}

Samples Augmentation::operator()(Samples speech, const Chances& chances, Random& random) const {
  const Channel channel(*this, chances, random);
  channel.place(speech);
  channel.record(speech);
  return speech;
}

Channel::Channel(const Augmentation& augmentation, const Chances& chances, Random& random)
    : augmentation_(&augmentation),
      chances_(chances),
      random_(&random),
      is_telephone_(random.chance(chances.telephone)) {
  if (random.chance(chances.room)) {
    if (random.chance(0.35)) {
      box_ = augmentation.acoustics().draw_room(random);
    } else {
      reverberation_s_ = random.log_between(0.15, 1.2);
    }
  }
  const Eigen::ArrayXf gains = draw_response(chances, is_telephone_, random);
  if (!gains.isOnes()) response_ = filter_with(gains);
  if (!random.chance(chances.gain_change)) return;
  for (double level_db = 0; gains_.size() < 32; gains_.push_back(eval::gain_from_db(level_db))) {
    if (random.chance(0.4)) level_db = random.between(-12, 6);
  }
}

void Channel::place(Samples& speech) const {
  if (box_) augmentation_->acoustics().reverberate(speech, *box_, *random_);
  if (reverberation_s_ > 0) eval::reverberate(speech, statistical_room_response(reverberation_s_, *random_));
}

Samples Channel::background(std::size_t length) const {
  Random& random = *random_;
  Samples all(length);
  const auto add = [&](Samples sound) {
    eval::set_rms(sound, kSpeechLevel);
    eval::mix_into(all, sound, eval::gain_from_db(-random.between(chances_.min_snr_db, chances_.max_snr_db)));
  };
  if (random.chance(chances_.noise)) add(augmentation_->draw_noise(length, random));
  if (random.chance(chances_.babble)) add(augmentation_->acoustics().draw_babble(length, random));
  if (random.chance(chances_.music)) add(augmentation_->draw_music(length, random));
  return all;
}

void Channel::filter(Samples& samples) const {
  if (!response_.samples.empty()) apply_filter(samples, response_);
  if (gains_.empty()) return;
  for (std::size_t at = 0; at < samples.size(); ++at) {
    const std::size_t second = at / kRateHz;
    samples[at] *= std::lerp(gains_[second % gains_.size()], gains_[(second + 1) % gains_.size()],
                             static_cast<float>(at % kRateHz) / kRateHz);
  }
}

void Channel::transmit(Samples& samples) const {
  Random& random = *random_;
  if (!random.chance(chances_.codec * (is_telephone_ ? 2.5 : 1))) return;
  if (is_telephone_ || random.chance(0.65)) return pass_through_codec(samples, is_telephone_, random);
  const auto limit = static_cast<float>(random.between(1.5, 6)) * eval::rms(samples) + 1e-9F;
  as_array(samples) = limit * (as_array(samples) / limit).tanh();
}

void Channel::record(Samples& talkers) const {
  eval::mix_into(talkers, background(talkers.size()));
  filter(talkers);
  transmit(talkers);
}

}  // namespace earshot::train
