#include "pipeline/channels/by_channel.hpp"

#include "core/check.hpp"
#include "core/parallel/stages.hpp"
#include "pipeline/channels/own_channel.hpp"

namespace earshot::pipeline {
namespace {

/// The share of the work that learning the bleed takes.
constexpr double kLearningShare = 0.1;

Progress of_channel(const Progress& progress, std::size_t index, std::size_t channels) {
  const double share = (1 - kLearningShare) / static_cast<double>(channels);
  return stage(progress, kLearningShare + share * static_cast<double>(index),
               kLearningShare + share * static_cast<double>(index + 1));
}

/// The turns of one channel, with the numbers of its people as their labels.
Timeline people_on(AudioSource& channel, extract::ConversationOptions options, const Progress& progress) {
  Timeline turns = extract::find_speakers(channel, options, stage(progress, 0, 0.7));
  if (speakers_of(turns).size() < 2) return turns;
  // As with a seat, it takes more to split a channel than to tell two voices of one recording apart.
  for (Turn& turn : turns) turn.speaker.clear();
  const std::vector<int> people =
      extract::identify_turns(channel, turns, {options.model, options.threads}, stage(progress, 0.7, 0.8));
  options.speakers = std::min(std::ranges::max(people) + 1, extract::kMaxSpeakersFound);
  return extract::find_speakers(channel, options, stage(progress, 0.8, 1));
}

}  // namespace

Diarization diarize_by_channel(AudioSource& recording, const std::vector<int>& channels, bool shared,
                               const extract::ConversationOptions& options, const Progress& progress) {
  const Bleed bleed(recording, channels, stage(progress, 0, kLearningShare));
  extract::ConversationOptions each{.model = options.model, .threads = options.threads, .fast = options.fast};
  if (!shared) each.speakers = 1;
  Diarization result{.cue = Cue::kChannel};
  std::map<std::string, int> channel_of;
  for (std::size_t index = 0; index < channels.size(); ++index) {
    OwnChannel own(recording, bleed, index, OwnChannel::kGateForDetection);
    for (Turn& turn : people_on(own, each, of_channel(progress, index, channels.size()))) {
      channel_of[turn.speaker += '@' + std::to_string(index)] = channels[index];
      result.timeline.push_back(std::move(turn));
    }
  }
  std::ranges::stable_sort(result.timeline, {}, &Turn::start_s);
  std::map<std::string, std::string> names;
  for (const std::string& label : speakers_of(result.timeline)) {
    result.speakers.push_back({names[label] = "speaker" + std::to_string(result.speakers.size() + 1)});
    result.channels.push_back(channel_of.at(label));
  }
  rename_speakers(result.timeline, names);
  return result;
}

void separate_by_channel(AudioSource& recording, const Diarization& diarization, const TrackSink& sink,
                         const extract::ConversationOptions& options, const Progress& progress,
                         const std::optional<std::string>& only) {
  const std::vector<std::string> speakers = speakers_of(diarization.timeline);
  if (diarization.channels.size() != speakers.size())
    fail("the diarization lacks the channel of each speaker");
  if (speakers.empty()) return;
  const auto number_of = [&](const std::string& name) {
    return std::ranges::find(speakers, name) - speakers.begin();
  };
  std::map<int, Timeline> by_channel;
  for (const Turn& turn : diarization.timeline)
    by_channel[in_range("a speaker's channel", diarization.channels[number_of(turn.speaker)], 0,
                        recording.format().channels - 1)]
        .push_back(turn);
  std::vector<int> channels;
  channels.reserve(by_channel.size());
  for (const auto& entry : by_channel) channels.push_back(entry.first);

  const Bleed bleed(recording, channels, stage(progress, 0, kLearningShare));
  for (std::size_t index = 0; index < channels.size(); ++index) {
    const Timeline& turns = by_channel.at(channels[index]);
    const std::vector<std::string> people = speakers_of(turns);
    if (only && std::ranges::count(people, *only) == 0) continue;
    const TrackSink pass_on = [&](std::size_t person, std::span<const float> samples) {
      if (!only || people[person] == *only) sink(number_of(people[person]), samples);
    };
    OwnChannel own(recording, bleed, index, OwnChannel::kGateForTracks);
    const Progress part = of_channel(progress, index, channels.size());
    if (people.size() == 1) {
      drain(own, [&](std::span<const float> samples) { pass_on(0, samples); }, part);
      continue;
    }
    const extract::Voices voices =
        extract::estimate_voices(own, turns, {options.model, options.threads}, stage(part, 0, 0.2));
    extract::separate(own, turns, voices, pass_on, {options.threads, options.fast}, stage(part, 0.2, 1));
  }
}

}  // namespace earshot::pipeline
