#include "train/data/noise_sources.hpp"

#include "earshot/eval/mixing.hpp"
#include "train/data/responses.hpp"

namespace earshot::train {
namespace {

constexpr double kLongestClipS = 4;
/// Ambiences come up more often than events, but no more often for being longer than this.
constexpr double kLongestCountedS = 90;

}  // namespace

NoiseSources::NoiseSources(const Augmentation& augmentation, std::span<const Recording> noises,
                           std::span<const Recording> music)
    : augmentation_(&augmentation), noises_(noises), music_(music) {
  double total = 0;
  for (const Recording& noise : noises) {
    const double seconds = static_cast<double>(noise.size()) / noise.rate_hz();
    weight_up_to_.push_back(total += std::pow(std::min(seconds, kLongestCountedS), 1.25));
    if (seconds <= kLongestClipS) clips_.push_back(&noise);
  }
}

/// From a knock now and then to a dense crackle. Neighbouring files are takes of one thing, as a rule.
NoiseSources::Sound NoiseSources::scatter_clips(std::size_t frames, double speed, Random& random) const {
  const std::size_t first = random.below(clips_.size());
  const std::size_t choice = random.chance(0.75) ? 1 + random.below(8) : clips_.size();
  const int rate_hz = clips_[first]->rate_hz();
  const int hop = hop_for(rate_hz, speed);
  Samples noise(frames * hop);
  const double gap_s = random.log_between(0.04, 1.2);
  for (std::size_t at = random.share(std::min<std::size_t>(rate_hz, noise.size()), 0, 0.8 * gap_s);
       at < noise.size(); at += random.share(rate_hz, 0.1 * gap_s, 2 * gap_s)) {
    const Recording& clip = *clips_[(first + random.below(choice)) % clips_.size()];
    // Where they are dense, a piece of each is enough.
    const std::size_t length = std::min(clip.size(), random.share(rate_hz, 4 * gap_s, 8 * gap_s));
    Samples piece = clip.stored(random.share(clip.size() - length, 0, 0.5), length);
    if (length > 2 && length < clip.size()) keep_between(piece, 1, length - 1);
    eval::mix_into(std::span(noise).subspan(at), piece, eval::gain_from_db(random.between(-15, 0)));
  }
  if (random.chance(0.3)) {
    const double reverberation_s = random.log_between(0.15, 0.8);
    eval::reverberate(noise, statistical_room_response(reverberation_s, random, rate_hz));
  }
  return {std::move(noise), hop};
}

NoiseSources::Sound NoiseSources::draw_sound(std::size_t frames, bool has_treble, Random& random) const {
  // Another speed makes another machine, or another key.
  const double speed = random.chance(0.5) ? 1 : random.log_between(0.6, 1.5);
  const auto played = [&](const Recording& recording, double faster) -> Sound {
    const int hop = hop_for(recording.rate_hz(), faster);
    return {recording.stored(random.below(recording.size()), frames * hop), hop};
  };
  if (random.chance(0.21)) {
    const int hop = hop_for(kRateHz, 1);
    return {augmentation_->acoustics().draw_babble(frames * hop, random), hop};
  }
  if (!music_.empty() && random.chance(0.11)) return played(eval::draw_sound(music_, random), speed);
  if (random.chance(0.1)) {
    const double brighter = has_treble ? random.between(1, 2.5) : 1;
    return played(augmentation_->draw_synthetic(random), speed * brighter);
  }
  if (noises_.empty() || random.chance(0.13)) {
    const int hop = hop_for(has_treble ? kFullRateHz : kRateHz, 1);
    return {eval::coloured_noise(frames * hop, random), hop};
  }
  if (!clips_.empty() && random.chance(0.27)) return scatter_clips(frames, speed, random);
  const auto chosen = std::ranges::lower_bound(weight_up_to_, random.between(0, weight_up_to_.back()));
  return played(noises_[chosen - weight_up_to_.begin()], speed);
}

Spectrogram NoiseSources::draw(Eigen::Index frames, const Eigen::ArrayXf& response, Random& random) const {
  const Sound sound = draw_sound(frames, response.size() > kResponseBins, random);
  const Eigen::ArrayXf equaliser = eval::draw_equaliser(kResponseBins, 7, random.between(-4.5, 2), random);
  Spectrogram noise =
      spectrogram_of(sound.samples, sound.hop, response * with_treble(equaliser, response.size(), random));
  if (random.chance(0.12)) {
    const auto change = static_cast<Eigen::Index>(random.share(frames, 0.1, 0.7));
    const float before = eval::gain_from_db(random.between(-60, -8));
    (random.chance(0.7) ? noise.leftCols(change) : noise.rightCols(change)) *= before;
  }
  return noise;
}

}  // namespace earshot::train
