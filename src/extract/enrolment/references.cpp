#include <algorithm>
#include <set>

#include "core/check.hpp"
#include "core/dsp/pauses.hpp"
#include "core/io/mono_source.hpp"
#include "core/parallel/parallel.hpp"
#include "earshot/extract/conversation.hpp"

#include "core/checked_speakers.hpp"
#include "extract/model.hpp"

namespace earshot::extract {
namespace {

/// A turn's edges are where a timeline is least sure.
constexpr double kTrimS = 0.15;
constexpr double kWindowS = 2;
/// Of each speaker, and of all together: what is held in memory to choose from.
constexpr std::size_t kMaxWindows = 40;
constexpr std::size_t kMaxWindowsInAll = 400;
constexpr std::size_t kChosenWindows = 16;

struct Window {
  std::int64_t start = 0;
  std::int64_t end = 0;
  Audio audio;
};

/// Cuts a speaker's turns into windows, and keeps up to `count`, spread evenly.
std::vector<Window> windows_of(const Timeline& turns, const std::string& speaker, double trim_s,
                               std::size_t count) {
  std::vector<Window> all;
  for (const Turn& turn : turns) {
    const double seconds = turn.end_s - turn.start_s - 2 * trim_s;
    if (turn.speaker != speaker || seconds < kMinEnrolmentS / 2) continue;
    const auto parts = std::max<std::int64_t>(std::llround(seconds / kWindowS), 1);
    const std::int64_t start = std::llround((turn.start_s + trim_s) * kRateHz);
    const std::int64_t length = std::llround(seconds * kRateHz) / parts;
    for (std::int64_t part = 0; part < parts; ++part)
      all.push_back({start + part * length, start + (part + 1) * length});
  }
  std::vector<Window> spread(std::min(count, all.size()));
  for (std::size_t i = 0; i < spread.size(); ++i) spread[i] = all[i * all.size() / spread.size()];
  return spread;
}

/// The windows nearest to the centre of all, as one recording. The others may hold another voice, or a cough.
Audio most_typical(std::vector<Window> windows, const Model& model) {
  std::erase_if(windows, [](const Window& window) { return without_pauses(window.audio.samples).empty(); });
  std::vector<std::pair<Matrix, const Audio*>> embedded;
  Matrix centre;
  for (const Window& window : windows) {
    embedded.emplace_back(model.impl().encoder(spectral_features(band_powers(window.audio.samples))),
                          &window.audio);
    centre = centre.size() == 0 ? embedded.back().first : centre + embedded.back().first;
  }
  std::ranges::stable_sort(embedded, std::greater(),
                           [&](const auto& entry) { return entry.first.row(0).dot(centre.row(0)); });
  embedded.resize(std::min(kChosenWindows, embedded.size() - embedded.size() / 4));
  Audio reference{.format = {kRateHz, 1}};
  for (const auto& entry : embedded) append_to(reference.samples)(entry.second->samples);
  return reference;
}

}  // namespace

Voices estimate_voices(AudioSource& recording, const Timeline& timeline, const VoiceOptions& options,
                       const Progress& progress) {
  const Model& model = options.model;
  const std::vector<std::string> speakers = checked_speakers(timeline);
  const Timeline alone = overlap_free(timeline);
  const std::size_t count =
      std::min(kMaxWindows, kMaxWindowsInAll / std::max<std::size_t>(speakers.size(), 1));
  std::vector<std::vector<Window>> windows;
  for (const std::string& speaker : speakers) {
    windows.push_back(windows_of(alone, speaker, kTrimS, count));
    // The encoder is trained to hear the main speaker through overlap, so that is better than nothing.
    if (windows.back().size() < 2) windows.back() = windows_of(timeline, speaker, 0, count);
  }

  std::int64_t position = 0;
  const auto collect = [&](std::span<const float> block) {
    for (std::vector<Window>& of_speaker : windows) {
      for (Window& window : of_speaker) {
        const std::int64_t first = std::max(window.start, position);
        const std::int64_t end = std::min(window.end, position + std::ssize(block));
        if (first < end) append_to(window.audio.samples)(block.subspan(first - position, end - first));
      }
    }
    position += std::ssize(block);
  };
  MonoSource mono(recording, kRateHz);
  mono.rewind();
  drain(mono, collect, progress);

  Voices voices;
  OrderedWork enrolling(options.threads);
  for (std::size_t speaker = 0; speaker < speakers.size(); ++speaker) {
    enrolling.add([&, speaker]() -> HandOn {
      const Audio reference = most_typical(std::move(windows[speaker]), model);
      if (static_cast<double>(without_pauses(reference.samples).size()) < kMinEnrolmentS * kRateHz)
        return [] {};
      return [&, speaker, voice = Voice(reference, model)] { voices.emplace(speakers[speaker], voice); };
    });
  }
  enrolling.finish();
  return voices;
}

VoiceScores score_voices(const Voices& heard, const Voices& known,
                         const std::map<std::string, std::string>& names) {
  VoiceScores scores;
  for (const auto& [speaker, voice] : heard) {
    const std::string& label = names.contains(speaker) ? names.at(speaker) : speaker;
    for (const auto& [name, known_voice] : known)
      scores[label][name] = voice.same_speaker_probability(known_voice);
  }
  return scores;
}

std::map<std::string, std::string> name_speakers(const Timeline& timeline, const Voices& heard,
                                                 const Voices& known) {
  std::vector<std::tuple<double, std::string, std::string>> pairs;
  for (const auto& [speaker, scores] : score_voices(heard, known)) {
    for (const auto& [name, probability] : scores) pairs.emplace_back(probability, speaker, name);
  }
  std::ranges::sort(pairs, std::greater());
  std::map<std::string, std::string> names;
  std::set<std::string> used;
  for (const auto& [probability, speaker, name] : pairs) {
    if (probability > 0.5 && !names.contains(speaker) && used.insert(name).second) names[speaker] = name;
  }
  const std::vector<std::string> speakers = speakers_of(timeline);
  for (const std::string& speaker : speakers) {
    if (names.contains(speaker) || !used.contains(speaker)) continue;
    std::string name = speaker;
    for (int number = 2; used.contains(name) || std::ranges::count(speakers, name) > 0; ++number)
      name = speaker + "-" + std::to_string(number);
    names[speaker] = *used.insert(name).first;
  }
  return names;
}

}  // namespace earshot::extract
