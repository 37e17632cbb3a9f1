#include "train/data/conversations.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "earshot/eval/mixing.hpp"
#include "extract/features.hpp"
#include "train/data/synthetic_noise.hpp"

namespace earshot::train {
namespace {

using extract::kRateHz;

std::size_t samples_in(double seconds) { return std::lround(seconds * kRateHz); }

/// Meetings have few long overlaps, so some examples are two people who start and stop at random.
Timeline random_turns(double seconds, Random& random) {
  Timeline turns;
  for (const char* speaker : {"a", "b"}) {
    for (double time_s = random.between(-4, 3); time_s < seconds; time_s += random.between(1, 5)) {
      time_s = turns.emplace_back(Turn{time_s, time_s + random.between(1, 7), speaker}).end_s;
    }
  }
  return turns;
}

}  // namespace

Conversations::Conversations(const Corpus& corpus, const Acoustics& acoustics,
                             const std::filesystem::path& turns_folder)
    : corpus_(&corpus), acoustics_(&acoustics) {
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
  } else if (!random.chance(0.06)) {  // otherwise noise alone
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
  Conversation example{.talkers =
                           std::vector<std::int64_t>(extract::frame_count(length) / extract::kFramesPerStep)};
  for (const Turn& turn : turns) {
    const auto end = std::min(extract::step_at(turn.end_s), std::ssize(example.talkers));
    for (auto step = extract::step_at(turn.start_s); step < end; ++step)
      example.talkers[step] = std::min<std::int64_t>(example.talkers[step] + 1, 2);
  }
  const bool in_room = random.chance(0.6);
  const std::size_t room = acoustics_->draw_room(random);
  for (const std::string& name : speakers_of(turns)) {
    const Recording& speaker = next_speaker();
    const int speed_percent = 90 + 5 * static_cast<int>(random.below(5));
    Samples track =
        eval::speak_turns(speaker, random.below(speaker.size()), turns, name, length, speed_percent);
    if (in_room) acoustics_->reverberate(track, room, random);
    eval::mix_into(samples, track, eval::gain_from_db(random.between(random.chance(0.2) ? -14 : -4, 4)));
  }
  if (random.chance(0.35)) acoustics_->add_babble(samples, 3, 25, random);
  if (random.chance(in_room || turns.empty() ? 0.85 : 0.4)) acoustics_->add_noise(samples, 3, 40, random);
  for (const auto make : {breaths, clatter}) {
    if (!random.chance(0.25)) continue;
    Samples noise = make(length, random);
    eval::set_rms(noise, kSpeechLevel * eval::gain_from_db(random.between(-35, -5)));
    eval::mix_into(samples, noise);
  }
  if (random.chance(0.6)) Colour(random).apply(samples);
  if (random.chance(0.06)) narrow_band(samples);
  if (random.chance(0.06)) pass_through_codec(samples, random);
  Eigen::Array<float, 1, extract::kBands> gains;
  Eigen::Array<float, 1, extract::kBands> widths;
  extract::sum_into_bands(
      eval::draw_equaliser(extract::kFraming.bins(), random.between(0, 12), random.between(-2, 2), random)
          .square(),
      as_span(gains));
  extract::sum_into_bands(Eigen::ArrayXf::Ones(extract::kFraming.bins()), as_span(widths));
  example.powers = extract::band_powers(samples).array().rowwise() * (gains / widths);
  return example;
}

Conversation Conversations::training_example(double seconds, Random& random) const {
  std::size_t speaker = corpus_->draw(random);
  return render(
      seconds,
      [&]() -> const Recording& {
        return corpus_->speakers()[speaker = corpus_->draw_other(speaker, random)];
      },
      random);
}

Conversation Conversations::validation_example(double seconds, Random& random) const {
  const std::span<const Recording> speakers = corpus_->validation_speakers();
  std::size_t speaker = random.below(speakers.size());
  return render(seconds, [&]() -> const Recording& { return speakers[++speaker % speakers.size()]; }, random);
}

}  // namespace earshot::train
