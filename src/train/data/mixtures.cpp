#include "train/data/mixtures.hpp"

#include <algorithm>

#include "earshot/eval/mixing.hpp"
#include "train/data/mix_mask.hpp"

namespace earshot::train {
namespace {

/// The channel that both talkers share. An enrolment has one of its own, and each talker a microphone.
constexpr Chances kSharedChances{.room = 0.27,
                                 .microphone = 0.2,
                                 .telephone = 0.15,
                                 .band_limit = 0.06,
                                 .gain_change = 0.08,
                                 .codec = 0.04,
                                 .noise = 0.22,
                                 .babble = 0.05,
                                 .music = 0.07,
                                 .min_snr_db = 8,
                                 .max_snr_db = 35};
constexpr Chances kEnrolmentChances{.room = 0.2,
                                    .microphone = 0.4,
                                    .telephone = 0.08,
                                    .band_limit = 0.06,
                                    .codec = 0.04,
                                    .noise = 0.1,
                                    .babble = 0.05,
                                    .music = 0.03};
constexpr Chances kTalkerChances{.microphone = 0.5};

int draw_speed_percent(Random& random) { return 86 + 2 * static_cast<int>(random.below(16)); }

Samples draw_speech(const Recording& speaker, std::size_t length, Random& random) {
  return speaker.excerpt(random, length, draw_speed_percent(random));
}

/// The target and an enrolment that shares no speech with it, where the speaker has enough for both.
Mixture draw_target(const Recording& speaker, std::size_t length, std::size_t enrolment_length,
                    int speed_percent, Random& random) {
  const std::size_t start = random.below(speaker.size());
  const std::size_t used = (length + enrolment_length) * speed_percent / 100;
  const std::size_t gap = random.below(std::max(speaker.size(), used) - used + 1);
  return {.target = speaker.excerpt(start, length, speed_percent),
          .enrolment =
              speaker.excerpt(start + length * speed_percent / 100 + gap, enrolment_length, speed_percent)};
}

void mix(Mixture& example, const Samples& masker, Random& random) {
  example.mixture = example.target;
  eval::mix_into(example.mixture, masker, eval::gain_from_db(random.between(-5, 5)));
}

Mixture training_mixture(const Augmentation& augmentation, std::size_t length, Random& random) {
  const Corpus& corpus = augmentation.corpus();
  const std::span<const Recording> speakers = corpus.speakers();
  const std::size_t speaker = corpus.draw(random);

  Mixture example =
      draw_target(speakers[speaker], length, length * 4 / 3, draw_speed_percent(random), random);
  Mixture other = draw_target(speakers[corpus.draw_other(speaker, random)], length, length * 4 / 3,
                              draw_speed_percent(random), random);
  Samples& masker = other.target;
  if (random.chance(0.04)) {
    eval::mix_into(masker, draw_speech(speakers[corpus.draw_other(speaker, random)], length, random),
                   eval::gain_from_db(random.between(-10, 0)));
  }
  for (Mixture* talker : {&example, &other}) {
    const Channel microphone(augmentation, kTalkerChances, random);
    microphone.filter(talker->target);
    microphone.filter(talker->enrolment);
  }

  const auto pattern = static_cast<Pattern>(std::discrete_distribution({70, 14, 3, 8, 5})(random.engine()));
  const bool target_first = random.chance(0.5);
  arrange(pattern, target_first ? example.target : masker, target_first ? masker : example.target, random);
  const Channel channel(augmentation, kSharedChances, random);
  channel.place(example.target);
  channel.place(masker);
  mix(example, masker, random);
  channel.record(example.mixture);
  channel.filter(example.target);

  // The other talker may spoil the enrolment, as when that is cut from the same conversation.
  if (random.chance(0.25))
    example.enrolment = mix_mask(example.enrolment, other.enrolment, 0.35, random).overlapped;
  example.enrolment = augmentation(std::move(example.enrolment), kEnrolmentChances, random);
  example.rival_enrolment = std::move(other.enrolment);
  return example;
}

}  // namespace

void arrange(Pattern pattern, Samples& first, Samples& second, Random& random) {
  const std::size_t length = first.size();
  switch (pattern) {
    case Pattern::kFullOverlap:
      break;
    case Pattern::kPartialOverlap:
      keep_between(first, 0, random.share(length, 0.6, 1));
      keep_between(second, random.share(length, 0, 0.4), length);
      break;
    case Pattern::kBriefOverlap: {
      const std::size_t start = random.share(length, 0, 0.7);
      keep_between(second, start, start + random.share(length, 0.15, 0.3));
      break;
    }
    case Pattern::kOneTalker:
      std::ranges::fill(second, 0.F);
      break;
    case Pattern::kTurns: {
      const std::size_t change = random.share(length, 0.25, 0.6);
      keep_between(first, 0, change);
      keep_between(second, change + random.share(length, 0, 0.15), length);
      break;
    }
  }
}

std::vector<Mixture> training_mixtures(const Augmentation& augmentation, const RunOptions& run,
                                       Random& random) {
  std::vector<Mixture> examples(run.batch);
  for (Mixture& example : examples)
    example = training_mixture(augmentation, static_cast<std::size_t>(run.crop_s * kRateHz), random);
  return examples;
}

Mixture validation_mixture(const Corpus& corpus, Random& random) {
  constexpr std::size_t kLength = 4UL * kRateHz;
  const std::span<const Recording> speakers = corpus.validation_speakers();
  const std::size_t speaker = random.below(speakers.size());
  const Recording& other = speakers[(speaker + 1 + random.below(speakers.size() - 1)) % speakers.size()];
  Mixture example = draw_target(speakers[speaker], kLength, 6UL * kRateHz, 100, random);
  mix(example, other.excerpt(random.below(other.size()), kLength), random);
  return example;
}

}  // namespace earshot::train
