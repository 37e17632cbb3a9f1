#include "eval/simulation/corpus.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <map>
#include <numeric>

#include "core/check.hpp"
#include "core/dsp/pauses.hpp"
#include "core/text/text.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/eval/mixing.hpp"

namespace earshot::eval {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMinSpeakerSeconds = 6;

/// Above 16 kHz, the pauses are those of a copy at that rate. Its aliases keep the power of fricatives.
Samples speech_of(const Audio& audio) {
  const auto rate_hz = static_cast<std::size_t>(audio.format.sample_rate_hz);
  if (rate_hz == kRateHz) return without_pauses(audio.samples, true);
  const auto place_of = [&](std::size_t sample) { return sample * rate_hz / kRateHz; };
  Samples copy(audio.samples.size() * kRateHz / rate_hz);
  for (std::size_t i = 0; i < copy.size(); ++i) copy[i] = audio.samples[place_of(i)];
  const Samples kept = without_pauses(copy, true);
  constexpr std::size_t kBlock = kRateHz / 50;
  Samples speech;
  for (std::size_t at = 0, found = 0; at + kBlock <= copy.size() && found + kBlock <= kept.size();
       at += kBlock) {
    if (!std::ranges::equal(std::span(copy).subspan(at, kBlock), std::span(kept).subspan(found, kBlock)))
      continue;
    const auto block = std::span(audio.samples).first(place_of(at + kBlock)).subspan(place_of(at));
    speech.insert(speech.end(), block.begin(), block.end());
    found += kBlock;
  }
  return speech;
}

/// By the names of their folders. Those with too little speech are left out.
std::map<std::string, Recording> read_speakers(const fs::path& folder, const TrainingFolders& reading) {
  if (!fs::is_directory(folder)) fail(folder.string(), ": it is not a folder");
  std::vector<std::string> names;
  std::vector<std::vector<fs::path>> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!entry.is_directory()) continue;
    names.push_back(entry.path().filename());
    files.push_back(audio_files_under(entry));
  }
  const std::vector<Recording> recordings =
      decode_recordings(files, speech_of, reading.warn, reading.max_rate_hz);
  std::map<std::string, Recording> speakers;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (recordings[i].size() >= kMinSpeakerSeconds * recordings[i].rate_hz())
      speakers[names[i]] = recordings[i];
  }
  return speakers;
}

/// One for each file that is not silent.
std::vector<Recording> read_sounds(std::span<const fs::path> folders, const TrainingFolders& reading) {
  std::vector<std::vector<fs::path>> files;
  for (const fs::path& folder : folders) {
    for (const fs::path& file : audio_files_under(folder)) files.push_back({file});
  }
  std::vector<Recording> sounds = decode_recordings(
      files, [](Audio audio) { return rms(audio.samples) > 0 ? std::move(audio.samples) : Samples(); },
      reading.warn, reading.max_rate_hz);
  std::erase_if(sounds, [](const Recording& sound) { return sound.size() == 0; });
  return sounds;
}

/// By name, so that every run on a corpus holds out the same speakers.
bool is_held_out(const std::string& name) {
  boost::crc_32_type checksum;
  checksum.process_bytes(name.data(), name.size());
  return checksum.checksum() % 12 == 0;
}

double hours(std::span<const Recording> recordings) {
  double seconds = 0;
  for (const Recording& recording : recordings)
    seconds += static_cast<double>(recording.size()) / recording.rate_hz();
  return seconds / 3600;
}

}  // namespace

Corpus::Corpus(const CorpusFolders& folders, const std::optional<TrainingFolders>& training) {
  const TrainingFolders reading = training.value_or(TrainingFolders{.warn = Warn()});
  for (const SpeechFolder& folder : folders.speech) {
    const bool holds_out = training && training->validation.empty() && speakers_.empty();
    add_speakers(folder, holds_out, training ? 5 : 1, reading);
  }
  if (speakers_.empty()) fail("there is no folder of speech");
  noises_ = read_sounds(folders.noise, reading);
  if (!training) return;
  music_ = read_sounds(training->music, reading);
  validation_noises_ = read_sounds(training->validation_noise, reading);
  for (const fs::path& folder : training->validation) {
    for (auto& speaker : read_speakers(folder, reading)) validation_.push_back(std::move(speaker.second));
  }
  if (validation_.size() < 2) {
    fail(training->validation.empty() ? "validation takes one speaker in twelve of the first folder, and"
                                      : "validation takes the speakers with 6 s of speech, and",
         " needs 2; add speakers");
  }
}

void Corpus::add_speakers(const SpeechFolder& folder, bool holds_out, std::size_t least,
                          const TrainingFolders& reading) {
  in_range("a folder's weight", folder.weight, 1e-6, 1e6);
  std::vector<double> weights;
  for (auto& [name, recording] : read_speakers(folder.path, reading)) {
    const bool validates = holds_out && is_held_out(name);
    if (!validates) {
      weights.push_back(std::sqrt(static_cast<double>(recording.size()) * kRateHz / recording.rate_hz()));
      names_.push_back(name);
    }
    (validates ? validation_ : speakers_).push_back(std::move(recording));
  }
  if (weights.size() < least) {
    fail(folder.path.string(), ": it must hold a folder with 6 s of speech for each of ", least,
         " or more speakers, and it has ", weights.size());
  }
  const double total = std::reduce(weights.begin(), weights.end());
  for (const double weight : weights)
    weight_before_.push_back(weight_before_.back() + folder.weight * weight / total);
  folder_starts_.push_back(speakers_.size());
}

std::size_t Corpus::draw_between(std::size_t first, std::size_t end, Random& random) const {
  const auto after =
      std::ranges::upper_bound(weight_before_, random.between(weight_before_[first], weight_before_[end]));
  return std::min<std::size_t>(after - weight_before_.begin(), end) - 1;
}

std::size_t Corpus::draw(Random& random) const { return draw_between(0, speakers_.size(), random); }

std::size_t Corpus::draw_other(std::size_t speaker, Random& random) const {
  const auto folder_end = std::ranges::upper_bound(folder_starts_, speaker);
  std::size_t other = speaker;
  while (other == speaker)
    other = random.chance(0.7) ? draw_between(*(folder_end - 1), *folder_end, random) : draw(random);
  return other;
}

std::string Corpus::summary() const {
  return std::to_string(speakers_.size()) + " speakers with " + fixed(hours(speakers_), 1) +
         " h of speech, " + std::to_string(validation_.size()) + " more for validation, " +
         fixed(hours(noises_), 1) + " h of noise, " + fixed(hours(music_), 1) + " h of music";
}

}  // namespace earshot::eval
