#include "earshot/pipeline/diarize.hpp"

#include <algorithm>
#include <utility>

#include "core/arrays.hpp"
#include "core/check.hpp"
#include "core/parallel/stages.hpp"
#include "earshot/diarize/beamformer.hpp"
#include "pipeline/spatial_information.hpp"

namespace earshot::pipeline {
namespace {

extract::Model model_of(const Options& options) { return options.model ? *options.model : extract::Model(); }

Diarization by_voice(AudioSource& recording, const Options& options, const Progress& progress) {
  const diarize::Options& spatial = options.spatial;
  const auto count =
      spatial.seats_deg.empty() ? spatial.speakers : static_cast<int>(spatial.seats_deg.size());
  Diarization result{
      .timeline = extract::find_speakers(
          recording, {count, model_of(options), options.threads, options.range, options.fast}, progress)};
  for (const std::string& name : speakers_of(result.timeline)) result.speakers.push_back({name});
  return result;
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

std::optional<Diarization> by_place(AudioSource& recording, const Options& options,
                                    const Progress& progress) {
  const auto from = [](Cue cue, const diarize::Diarization& found) {
    return Diarization{cue, found.timeline, found.speakers, found.timeline};
  };
  diarize::Options spatial = options.spatial;
  spatial.threads = options.threads;
  if (options.dictionary) {
    // The array diarizer names a recording that does not fit the array.
    if (options.dictionary->channels() == recording.format().channels && !has_spatial_information(recording))
      return {};
    return from(Cue::kDictionary, diarize::diarize(recording, *options.dictionary, spatial, progress));
  }
  if (!options.spatial.seats_deg.empty() || options.spatial.method != diarize::Method::kCmm)
    fail("seats and peak picking need an array or a dictionary");
  if (spatial.speakers > diarize::kMaxSpeakers || !has_spatial_information(recording)) return {};
  const diarize::Dictionary learned =
      diarize::learn_dictionary(recording, {}, stage(progress, 0, 0.6), options.threads);
  if (learned.places() < 2) return {};
  const bool fits = options.spatial.speakers.value_or(learned.places()) == learned.places();
  const diarize::Diarization found = diarize::diarize(
      recording, fits ? learned : diarize::learn_dictionary(recording, spatial.speakers, {}, options.threads),
      {.ring_out_s = spatial.ring_out_s, .threads = options.threads}, stage(progress, 0.6, 1));
  return from(Cue::kBlind, options.spatial.speakers ? found : without_echoes(found));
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

Diarization find_people(AudioSource& recording, const Options& options, const Progress& progress) {
  std::optional<Diarization> placed = by_place(recording, options, stage(progress, 0, 0.8));
  if (!placed) return by_voice(recording, options, progress);
  const bool labels_are_given = options.spatial.speakers || !options.spatial.seats_deg.empty() ||
                                (options.dictionary && options.dictionary->places() > 0);
  if (labels_are_given || placed->timeline.empty()) return *placed;
  follow_people(*placed, extract::identify_turns(recording, placed->by_seat, model_of(options),
                                                 stage(progress, 0.8, 1), options.threads));
  const int count = static_cast<int>(placed->speakers.size());
  Options bounded = options;
  bounded.spatial.speakers = std::clamp(count, options.range.least, options.range.most);
  if (bounded.spatial.speakers == count) return *placed;
  return find_people(recording, bounded, stage(progress, 1, 1));
}

}  // namespace

void Options::check() const {
  diarize::Options by_place = spatial;
  // Voices tell more people apart than places do.
  if (!dictionary && spatial.seats_deg.empty()) by_place.speakers.reset();
  static_cast<void>(by_place.checked());
  static_cast<void>(range.checked(spatial.speakers));
}

Diarization diarize(AudioSource& recording, const Options& options, const Progress& progress) {
  options.check();
  Diarization result = find_people(recording, options, stage(progress, 0, 0.9));
  if (options.known.empty()) return result;

  const extract::Voices heard = extract::estimate_voices(recording, result.timeline, model_of(options),
                                                         stage(progress, 0.9, 1), options.threads);
  const auto names = extract::name_speakers(result.timeline, heard, options.known);
  result.voice_scores = extract::score_voices(heard, options.known, names);
  rename_speakers(result.timeline, names);
  for (diarize::Speaker& speaker : result.speakers) {
    if (names.contains(speaker.name)) speaker.name = names.at(speaker.name);
  }
  return result;
}

void separate(AudioSource& recording, const Diarization& diarization, const TrackSink& sink,
              const Options& options, const Progress& progress) {
  const Timeline& timeline = diarization.timeline;
  if (diarization.cue == Cue::kVoice) {
    const extract::Voices voices = extract::estimate_voices(recording, timeline, model_of(options),
                                                            stage(progress, 0, 0.1), options.threads);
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
  const auto pass_on = [&](std::span<const float> block) {
    const Eigen::Map<const Matrix> parts(block.data(), std::ssize(block) / std::ssize(names),
                                         std::ssize(names));
    for (std::size_t person = 0; person < people.size(); ++person) {
      Eigen::VectorXf track = Eigen::VectorXf::Zero(parts.rows());
      for (Eigen::Index part = 0; part < parts.cols(); ++part) {
        if (person_of[names[part]] == person) track += parts.col(part);
      }
      sink(person, as_span(track));
    }
  };
  diarize::beamform(recording, sittings, pass_on,
                    options.dictionary ? options.dictionary->microphone_channels() : std::vector<int>(),
                    progress, options.threads);
}

}  // namespace earshot::pipeline
