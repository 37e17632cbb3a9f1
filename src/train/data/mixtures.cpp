#include "train/data/mixtures.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel/parallel.hpp"
#include "earshot/eval/mixing.hpp"
#include "speaker/model.hpp"
#include "train/data/mix_mask.hpp"

namespace earshot::train {
namespace {

/// The channel of one talker, or of two in one room or on one line.
constexpr Chances kRecordingChances{.room = 0.33,
                                    .microphone = 0.6,
                                    .telephone = 0.22,
                                    .band_limit = 0.08,
                                    .gain_change = 0.08,
                                    .codec = 0.04,
                                    .noise = 0.22,
                                    .babble = 0.1,
                                    .music = 0.06,
                                    .min_snr_db = 8,
                                    .max_snr_db = 35};
constexpr Chances kEnrolmentChances{.room = 0.2,
                                    .microphone = 0.6,
                                    .telephone = 0.1,
                                    .band_limit = 0.08,
                                    .codec = 0.04,
                                    .noise = 0.1,
                                    .babble = 0.05,
                                    .music = 0.03};
/// Within one channel, this hides that each speaker of a corpus has a microphone of their own.
constexpr Chances kTalkerChances{.microphone = 0.5};

/// Otherwise each talker has a channel of their own, as in an edit or a call with one side in the studio.
constexpr double kSharedChannelChance = 0.7;
/// Otherwise the enrolment's channel says nothing about the target's.
constexpr double kEnrolledFromRecordingChance = 0.25;

constexpr double kLikeInterfererChance = 0.3;
constexpr std::size_t kLikeVoices = 12;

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

void record_apart(Mixture& example, Mixture& interferer, const Channel& channel,
                  const Channel& interferers_channel) {
  channel.place(example.target);
  example.mixture = example.target;
  channel.record(example.mixture);
  channel.filter(example.target);
  interferers_channel.place(interferer.target);
  interferers_channel.record(interferer.target);
  eval::mix_into(example.mixture, interferer.target);
}

void record_together(Mixture& example, Mixture& interferer, const Channel& channel) {
  channel.place(example.target);
  channel.place(interferer.target);
  example.mixture = example.target;
  eval::mix_into(example.mixture, interferer.target);
  channel.record(example.mixture);
  channel.filter(example.target);
}

void scale_at_random(Samples& interferer, Random& random) {
  as_array(interferer) *= eval::gain_from_db(random.between(-5, 5));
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

MixtureSampler::MixtureSampler(const Augmentation& augmentation)
    : augmentation_(&augmentation), like_voices_(augmentation.corpus().speakers().size()) {
  const std::span<const Recording> speakers = augmentation.corpus().speakers();
  const speaker::Model model;
  const speaker::Encoder& encoder = model.impl().encoder();
  Matrix embeddings(speakers.size(), encoder.dimensions());
  in_parallel(speakers.size(), [&](std::size_t speaker) {
    embeddings.row(static_cast<Eigen::Index>(speaker)) =
        encoder.embed(speakers[speaker].excerpt(std::size_t{0}, speaker::kMaxWindowSamples));
  });
  in_parallel(speakers.size(), [&](std::size_t speaker) {
    const Eigen::VectorXf cosines =
        embeddings * embeddings.row(static_cast<Eigen::Index>(speaker)).transpose();
    std::vector<std::size_t> others(speakers.size());
    std::iota(others.begin(), others.end(), 0);
    std::erase(others, speaker);
    like_voices_[speaker].resize(std::min(kLikeVoices, (speakers.size() + 2) / 4));
    const auto cosine = [&](std::size_t other) { return cosines[static_cast<Eigen::Index>(other)]; };
    std::ranges::partial_sort_copy(others, like_voices_[speaker], std::greater(), cosine, cosine);
  });
}

Mixture MixtureSampler::draw(std::size_t length, Random& random) const {
  const Corpus& corpus = augmentation_->corpus();
  const std::span<const Recording> speakers = corpus.speakers();
  const std::size_t speaker = corpus.draw(random);
  const int speed_percent = draw_speed_percent(random);
  Mixture example = draw_target(speakers[speaker], length, length * 4 / 3, speed_percent, random);
  // A like voice stays one only at the same speed.
  const bool is_alike = random.chance(kLikeInterfererChance);
  const std::vector<std::size_t>& alike = like_voices_[speaker];
  const std::size_t other = is_alike ? alike[random.below(alike.size())] : corpus.draw_other(speaker, random);
  Mixture interferer = draw_target(speakers[other], length, length * 4 / 3,
                                   is_alike ? speed_percent : draw_speed_percent(random), random);
  if (random.chance(0.04)) {
    eval::mix_into(interferer.target,
                   draw_speech(speakers[corpus.draw_other(speaker, random)], length, random),
                   eval::gain_from_db(random.between(-10, 0)));
  }
  const auto pattern = static_cast<Pattern>(std::discrete_distribution({70, 14, 3, 8, 5})(random.engine()));
  const bool target_first = random.chance(0.5);
  arrange(pattern, (target_first ? example : interferer).target, (target_first ? interferer : example).target,
          random);
  scale_at_random(interferer.target, random);

  const bool is_shared = random.chance(kSharedChannelChance);
  const bool from_recording = random.chance(kEnrolledFromRecordingChance);
  const Channel channel(*augmentation_, kRecordingChances, random);
  const Channel interferers_channel =
      is_shared ? channel : Channel(*augmentation_, kRecordingChances, random);
  for (Mixture* talker : {&example, &interferer}) {
    const Channel microphone(*augmentation_, kTalkerChances, random);
    if (is_shared) microphone.filter(talker->target);
    if (is_shared && from_recording) microphone.filter(talker->enrolment);
  }
  is_shared ? record_together(example, interferer, channel)
            : record_apart(example, interferer, channel, interferers_channel);

  // The other talker may spoil the enrolment, as when that is cut from a conversation.
  if (random.chance(0.25))
    example.enrolment = mix_mask(example.enrolment, interferer.enrolment, 0.35, random).overlapped;
  const Channel enrolments_channel =
      from_recording ? channel : Channel(*augmentation_, kEnrolmentChances, random);
  enrolments_channel.place(example.enrolment);
  enrolments_channel.record(example.enrolment);
  // Only a recording's own turns give the interferer's voice.
  if (from_recording) {
    interferers_channel.filter(interferer.enrolment);
    example.interferer_enrolment = std::move(interferer.enrolment);
  }
  return example;
}

std::vector<Mixture> MixtureSampler::operator()(const RunOptions& run, Random& random) const {
  std::vector<Mixture> examples(run.batch);
  for (Mixture& example : examples) example = draw(static_cast<std::size_t>(run.crop_s * kRateHz), random);
  return examples;
}

Mixture validation_mixture(const Augmentation& augmentation, const Chances& chances, Random& random) {
  constexpr std::size_t kLength = 4UL * kRateHz;
  const std::span<const Recording> speakers = augmentation.corpus().validation_speakers();
  const std::size_t speaker = random.below(speakers.size());
  const Recording& other = speakers[(speaker + 1 + random.below(speakers.size() - 1)) % speakers.size()];
  Mixture example = draw_target(speakers[speaker], kLength, 6UL * kRateHz, 100, random);
  Mixture interferer{.target = other.excerpt(random, kLength)};
  scale_at_random(interferer.target, random);
  record_together(example, interferer, Channel(augmentation, chances, random));
  return example;
}

}  // namespace earshot::train
