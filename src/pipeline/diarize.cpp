#include "earshot/pipeline/diarize.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/arrays.hpp"
#include "core/check.hpp"
#include "core/parallel/stages.hpp"
#include "earshot/diarize/beamformer.hpp"
#include "extract/live.hpp"
#include "pipeline/channels/by_channel.hpp"
#include "pipeline/channels/copies.hpp"
#include "pipeline/channels/layout.hpp"

namespace earshot::pipeline {
namespace {

extract::Model model_of(const Options& options) { return options.model ? *options.model : extract::Model(); }

extract::ConversationOptions by_voice_options(const Options& options) {
  const diarize::Options& spatial = options.spatial;
  const auto count =
      spatial.seats_deg.empty() ? spatial.speakers : static_cast<int>(spatial.seats_deg.size());
  return {count, model_of(options), options.threads, options.range, options.fast};
}

Diarization by_voice(AudioSource& recording, const Options& options, const Progress& progress) {
  Diarization result{.timeline = extract::find_speakers(recording, by_voice_options(options), progress)};
  for (const std::string& name : speakers_of(result.timeline)) result.speakers.push_back({name});
  return result;
}

/// Empty unless the channels have people of their own, as many as any given count, or that is asked for.
std::optional<Diarization> by_channel(AudioSource& recording, const ChannelLayout& layout,
                                      const Options& options, const Progress& progress) {
  std::vector<int> channels = layout.personal;
  if (options.by == By::kChannel && channels.empty()) {
    channels.resize(
        in_range("the number of channels", recording.format().channels, 1, diarize::kMaxSpeakers));
    std::iota(channels.begin(), channels.end(), 0);
  }
  const std::optional<int> count = options.spatial.speakers;
  const bool fits = !channels.empty() && (!count || *count == std::ssize(channels));
  if (!fits && options.by == By::kChannel)
    fail("it has ", channels.size(), " channels with a person each, and not ", count.value_or(0));
  if (!fits || options.by.value_or(By::kChannel) != By::kChannel) return {};
  return diarize_by_channel(recording, channels, !count, by_voice_options(options), progress);
}

/// Drops each learned place whose sound is mostly no speech: a loudspeaker with music, or applause.
void drop_other_sounds(diarize::Diarization& found, const speaker::Activity& activity) {
  std::map<std::string, double> speech_over_half_s;
  for (const Turn& turn : found.timeline)
    speech_over_half_s[turn.speaker] +=
        seconds_within(activity.speech, turn.start_s, turn.end_s) - (turn.end_s - turn.start_s) / 2;
  std::erase_if(found.timeline, [&](const Turn& turn) { return speech_over_half_s[turn.speaker] < 0; });
  std::erase_if(found.speakers,
                [&](const diarize::Speaker& place) { return speech_over_half_s[place.name] < 0; });
}

/// Drops each learned place that is hardly ever heard alone, the rarest first: it is an echo, or a twin of
/// another.
diarize::Diarization without_echoes(diarize::Diarization found) {
  constexpr double kMinAloneS = 0.4;
  while (!found.speakers.empty()) {
    std::map<std::string, double> alone_s;
    for (const Turn& stretch : overlap_free(found.timeline))
      alone_s[stretch.speaker] += stretch.end_s - stretch.start_s;
    const auto rarest = std::ranges::min_element(
        found.speakers, {}, [&](const diarize::Speaker& speaker) { return alone_s[speaker.name]; });
    if (alone_s[rarest->name] >= kMinAloneS) break;
    std::erase_if(found.timeline, [&](const Turn& turn) { return turn.speaker == rarest->name; });
    found.speakers.erase(rarest);
  }
  return found;
}

std::optional<Diarization> by_place(AudioSource& recording, const ChannelLayout& layout,
                                    const Options& options, const Progress& progress) {
  const auto from = [](Cue cue, const diarize::Diarization& found) {
    return Diarization{.cue = cue,
                       .timeline = found.timeline,
                       .speakers = found.speakers,
                       .by_seat = found.timeline,
                       .fits_geometry = found.fits_geometry};
  };
  diarize::Options spatial = options.spatial;
  spatial.threads = options.threads;
  if (options.dictionary) {
    // The array diarizer names a recording that does not fit the array.
    if (options.dictionary->channels() == recording.format().channels && !options.by && are_copies(recording))
      return {};
    return from(Cue::kDictionary, diarize::diarize(recording, *options.dictionary, spatial, progress));
  }
  const bool is_spatial = options.by ? options.by == By::kPlace : layout.is_spatial;
  if (!is_spatial || (spatial.speakers > diarize::kMaxSpeakers && !options.by)) return {};
  if (recording.format().channels == 1) fail("it has one channel, and telling places apart takes two");
  const diarize::Dictionary learned =
      diarize::learn_dictionary(recording, {.threads = options.threads}, stage(progress, 0, 0.6));
  if (learned.places() < (options.by ? 1 : 2)) return {};
  const bool fits = options.spatial.speakers.value_or(learned.places()) == learned.places();
  diarize::Diarization found = diarize::diarize(
      recording, fits ? learned : diarize::learn_dictionary(recording, {spatial.speakers, options.threads}),
      {.ring_out_s = spatial.ring_out_s, .threads = options.threads}, stage(progress, 0.6, 1));
  if (options.spatial.speakers) return from(Cue::kBlind, found);
  drop_other_sounds(found, layout.activity);
  found = without_echoes(std::move(found));
  if (found.speakers.size() < 2 && !options.by) return {};
  return from(Cue::kBlind, found);
}

/// Relabels the turns by person. The people are numbered in the order of their first turns.
void follow_people(Diarization& result, const std::vector<int>& people) {
  const std::vector<diarize::Speaker> seats = std::exchange(result.speakers, {});
  std::vector<int> order;
  std::map<int, std::map<std::string, double>> seconds_in_seat;
  for (std::size_t index = 0; index < people.size(); ++index) {
    Turn& turn = result.timeline[index];
    if (!seconds_in_seat.contains(people[index])) order.push_back(people[index]);
    seconds_in_seat[people[index]][turn.speaker] += turn.end_s - turn.start_s;
    turn.speaker = "speaker" + std::to_string(std::ranges::find(order, people[index]) - order.begin() + 1);
  }
  const std::vector<std::string> names = speakers_of(result.timeline);
  for (std::size_t index = 0; index < order.size(); ++index) {
    const auto usual = std::ranges::max_element(seconds_in_seat[order[index]], {},
                                                [](const auto& entry) { return entry.second; });
    result.speakers.emplace_back(*std::ranges::find(seats, usual->first, &diarize::Speaker::name)).name =
        names[index];
  }
}

Diarization by_best_cue(AudioSource& recording, const ChannelLayout& layout, const Options& options,
                        const Progress& progress) {
  if (std::optional<Diarization> found = by_channel(recording, layout, options, progress)) return *found;
  std::optional<Diarization> placed = by_place(recording, layout, options, stage(progress, 0, 0.8));
  if (!placed) return by_voice(recording, options, progress);
  const bool labels_are_given = options.spatial.speakers || !options.spatial.seats_deg.empty() ||
                                (options.dictionary && options.dictionary->places() > 0);
  if (!labels_are_given && !placed->timeline.empty())
    follow_people(*placed,
                  extract::identify_turns(recording, placed->by_seat, {model_of(options), options.threads},
                                          stage(progress, 0.8, 1)));
  return *placed;
}

/// If a cue finds a count that is out of bounds, the nearest bound is taken as given.
Diarization within_bounds(AudioSource& recording, const ChannelLayout& layout, Options options,
                          const Progress& progress) {
  Diarization found = by_best_cue(recording, layout, options, progress);
  const int count = static_cast<int>(found.speakers.size());
  const int bounded = std::clamp(count, options.range.least, options.range.most);
  if (count == 0 || count == bounded || found.cue == Cue::kVoice || options.spatial.speakers) return found;
  options.spatial.speakers = bounded;
  return by_best_cue(recording, layout, options, stage(progress, 1, 1));
}

void name_known_voices(AudioSource& recording, Diarization& result, const Options& options,
                       const Progress& progress) {
  if (options.known.empty()) return;
  const extract::Voices heard =
      extract::estimate_voices(recording, result.timeline, {model_of(options), options.threads}, progress);
  const auto names = extract::name_speakers(result.timeline, heard, options.known);
  result.voice_scores = extract::score_voices(heard, options.known, names);
  rename_speakers(result.timeline, names);
  for (diarize::Speaker& speaker : result.speakers) {
    if (names.contains(speaker.name)) speaker.name = names.at(speaker.name);
  }
}

}  // namespace

void Options::check() const {
  diarize::Options by_place = spatial;
  // Voices tell more people apart than places do.
  if (!dictionary && spatial.seats_deg.empty()) by_place.speakers.reset();
  static_cast<void>(by_place.checked());
  static_cast<void>(range.checked(spatial.speakers));
  if (!dictionary && (!spatial.seats_deg.empty() || spatial.method != diarize::Method::kCmm))
    fail("seats and peak picking need an array or a dictionary");
  if (dictionary && by.value_or(By::kPlace) != By::kPlace)
    fail("an array or a dictionary tells speakers apart only by place");
}

Diarization diarize(AudioSource& recording, const Options& options, const Progress& progress) {
  options.check();
  const ChannelLayout layout = options.dictionary || options.by == By::kVoice
                                   ? ChannelLayout()
                                   : layout_of(recording, options.threads, stage(progress, 0, 0.1));
  Diarization result = within_bounds(recording, layout, options, stage(progress, 0.1, 0.9));
  name_known_voices(recording, result, options, stage(progress, 0.9, 1));
  return result;
}

void separate(AudioSource& recording, const Diarization& diarization, const TrackSink& sink,
              const Options& options, const Progress& progress) {
  if (diarization.cue == Cue::kChannel)
    return separate_by_channel(recording, diarization, sink, by_voice_options(options), progress);
  const Timeline& timeline = diarization.timeline;
  if (diarization.cue == Cue::kVoice) {
    const extract::Voices voices = extract::estimate_voices(
        recording, timeline, {model_of(options), options.threads}, stage(progress, 0, 0.1));
    extract::separate(recording, timeline, voices, sink, {.threads = options.threads, .fast = options.fast},
                      stage(progress, 0.1, 1));
    return;
  }
  if (diarization.by_seat.size() != timeline.size())
    fail("the diarization has other turns by seat than by person");
  // A beamformer serves one person in one seat, and a person's track is the sum of theirs.
  const std::vector<std::string> people = speakers_of(timeline);
  Timeline sittings = timeline;
  std::map<std::string, std::size_t> person_of;
  for (std::size_t index = 0; index < timeline.size(); ++index) {
    sittings[index].speaker += ' ' + diarization.by_seat[index].speaker;
    person_of[sittings[index].speaker] = std::ranges::find(people, timeline[index].speaker) - people.begin();
  }
  const std::vector<std::string> names = speakers_of(sittings);
  std::vector<Eigen::ArrayXf> tracks(people.size());
  const auto pass_on = [&](std::size_t sitting, std::span<const float> block) {
    if (sitting == 0) std::ranges::fill(tracks, Eigen::ArrayXf::Zero(std::ssize(block)));
    tracks[person_of[names[sitting]]] += as_array(block);
    if (sitting + 1 < names.size()) return;
    for (std::size_t person = 0; person < tracks.size(); ++person) sink(person, as_span(tracks[person]));
  };
  diarize::beamform(
      recording, sittings, pass_on,
      {options.dictionary ? options.dictionary->microphone_channels() : std::vector<int>(), options.threads},
      progress);
}

extract::Presence extract_voice(AudioSource& mixture, const extract::Voice& voice, const AudioSink& sink,
                                const Options& options, const Progress& progress) {
  if (mixture.is_live()) {
    return extract::extract_live(mixture, sink, progress, [&](AudioSource& window, const AudioSink& result) {
      return extract_voice(window, voice, result, options);
    });
  }
  const Options own{.known = {{"wanted", voice}},
                    .model = voice.model(),
                    .threads = options.threads,
                    .fast = options.fast,
                    .by = options.by};
  if (mixture.format().channels > 1 && options.by.value_or(By::kChannel) == By::kChannel) {
    const ChannelLayout layout = layout_of(mixture, options.threads, stage(progress, 0, 0.05));
    if (std::optional<Diarization> found = by_channel(mixture, layout, own, stage(progress, 0.05, 0.6))) {
      name_known_voices(mixture, *found, own, stage(progress, 0.6, 0.7));
      if (std::ranges::count(found->speakers, "wanted", &diarize::Speaker::name) > 0) {
        const auto pass_on = [&](std::size_t /*speaker*/, std::span<const float> samples) { sink(samples); };
        separate_by_channel(mixture, *found, pass_on, by_voice_options(own), stage(progress, 0.7, 1),
                            "wanted");
        extract::Presence presence{found->voice_scores.at("wanted").at("wanted")};
        for (const Turn& turn : found->timeline) {
          if (turn.speaker == "wanted") presence.speech.push_back({turn.start_s, turn.end_s});
        }
        return presence;
      }
    }
  }
  return extract::extract(mixture, voice, sink, {options.threads, options.fast}, progress);
}

}  // namespace earshot::pipeline
