#include "train/data/conversations.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "earshot/eval/mixing.hpp"
#include "speaker/features/band_features.hpp"
#include "train/data/synthetic_noise.hpp"

namespace earshot::train {
namespace {

constexpr Chances kChances{.room = 0.55,
                           .microphone = 0.8,
                           .telephone = 0.15,
                           .band_limit = 0.12,
                           .gain_change = 0.15,
                           .codec = 0.06,
                           .noise = 0.6,
                           .babble = 0.3,
                           .music = 0.2,
                           .min_snr_db = 3,
                           .max_snr_db = 35};
/// Where nobody talks, the level says nothing, so each sound is the loudest at times.
constexpr Chances kChancesWithoutSpeech{.microphone = 0.5,
                                        .telephone = 0.1,
                                        .band_limit = 0.1,
                                        .noise = 0.5,
                                        .babble = 0.1,
                                        .music = 0.7,
                                        .min_snr_db = 0,
                                        .max_snr_db = 30};

std::size_t samples_in(double seconds) { return std::lround(seconds * kRateHz); }

/// Meetings have few long overlaps, so some examples are two people who start and stop at random.
Timeline random_turns(double seconds, Random& random) {
  Timeline turns;
  for (const char* speaker : {"a", "b"}) {
    double time_s = random.between(-4, 3);
    while (time_s < seconds) {
      turns.push_back({time_s, time_s + random.between(1, 7), speaker});
      time_s = turns.back().end_s + random.between(1, 5);
    }
  }
  return turns;
}

}  // namespace

Conversations::Conversations(const Augmentation& augmentation, const std::filesystem::path& turns_folder)
    : augmentation_(&augmentation) {
  std::map<std::string, Timeline> by_name;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(turns_folder, unreadable)) {
    if (entry.path().extension() == ".rttm") by_name.merge(read_rttm(entry));
  }
  for (auto& entry : by_name) meetings_.push_back(std::move(entry.second));
  if (meetings_.empty()) fail(turns_folder.string(), ": it is no folder of .rttm files with turns");
}

Timeline Conversations::draw_turns(double seconds, Random& random) const {
  Timeline turns;
  double from_s = 0;
  if (random.chance(0.35)) {
    turns = random_turns(seconds, random);
  } else if (!random.chance(0.22)) {  // otherwise music or noise alone
    turns = meetings_[random.below(meetings_.size())];
    from_s = turns[random.below(turns.size())].start_s + random.between(-1.5 * seconds, seconds);
  }
  return eval::window_of(std::move(turns), from_s, seconds);
}

Conversation Conversations::render(double seconds, const std::function<const Recording&()>& next_speaker,
                                   Random& random) const {
  const std::size_t length = samples_in(seconds);
  const Timeline turns = draw_turns(seconds, random);
  Samples samples(length);
  Conversation example{.speaker_counts =
                           std::vector<std::int64_t>(speaker::frame_count(length) / speaker::kFramesPerStep)};
  for (const Turn& turn : turns) {
    const auto end = std::min(speaker::step_at(turn.end_s), std::ssize(example.speaker_counts));
    for (auto step = speaker::step_at(turn.start_s); step < end; ++step)
      example.speaker_counts[step] = std::min<std::int64_t>(example.speaker_counts[step] + 1, 2);
  }
  const Channel channel(*augmentation_, turns.empty() ? kChancesWithoutSpeech : kChances, random);
  for (const std::string& name : speakers_of(turns)) {
    const Recording& speaker = next_speaker();
    const int speed_percent = 90 + 5 * static_cast<int>(random.below(5));
    Samples track =
        eval::speak_turns(speaker, random.below(speaker.size()), turns, name, length, speed_percent);
    channel.place(track);
    eval::mix_into(samples, track, eval::gain_from_db(random.between(random.chance(0.2) ? -14 : -4, 4)));
  }
  for (const auto make : {breaths, clatter}) {
    if (!random.chance(0.25)) continue;
    Samples noise = make(length, random);
    eval::set_rms(noise, kSpeechLevel * eval::gain_from_db(random.between(-35, -5)));
    eval::mix_into(samples, noise);
  }
  channel.record(samples);
  example.powers = speaker::band_powers(samples);
  return example;
}

Conversation Conversations::training_example(double seconds, Random& random) const {
  const Corpus& corpus = augmentation_->corpus();
  std::size_t speaker = corpus.draw(random);
  return render(
      seconds,
      [&]() -> const Recording& { return corpus.speakers()[speaker = corpus.draw_other(speaker, random)]; },
      random);
}

Conversation Conversations::validation_example(double seconds, Random& random) const {
  const std::span<const Recording> speakers = augmentation_->corpus().validation_speakers();
  std::size_t speaker = random.below(speakers.size());
  return render(seconds, [&]() -> const Recording& { return speakers[++speaker % speakers.size()]; }, random);
}

}  // namespace earshot::train
