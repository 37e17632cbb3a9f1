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

constexpr std::size_t kMinSpeakerSamples = 6UL * kRateHz;

/// By the names of their folders. Those with too little speech are left out.
std::map<std::string, Recording> read_speakers(const fs::path& folder, const Warn& warn) {
  if (!fs::is_directory(folder)) fail(folder.string(), ": it is not a folder");
  std::vector<std::string> names;
  std::vector<std::vector<fs::path>> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!entry.is_directory()) continue;
    names.push_back(entry.path().filename());
    files.push_back(audio_files_under(entry));
  }
  const std::vector<Recording> recordings =
      decode_recordings(files, [](const Samples& samples) { return without_pauses(samples, true); }, warn);
  std::map<std::string, Recording> speakers;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (recordings[i].size() >= kMinSpeakerSamples) speakers[names[i]] = recordings[i];
  }
  return speakers;
}

/// One for each file that is not silent.
std::vector<Recording> read_sounds(std::span<const fs::path> folders, const Warn& warn) {
  std::vector<std::vector<fs::path>> files;
  for (const fs::path& folder : folders) {
    for (const fs::path& file : audio_files_under(folder)) files.push_back({file});
  }
  std::vector<Recording> sounds = decode_recordings(
      files, [](Samples samples) { return rms(samples) > 0 ? std::move(samples) : Samples(); }, warn);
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
  double samples = 0;
  for (const Recording& recording : recordings) samples += static_cast<double>(recording.size());
  return samples / kRateHz / 3600;
}

}  // namespace

Corpus::Corpus(const CorpusFolders& folders, const std::optional<TrainingFolders>& training) {
  const Warn warn = training ? training->warn : Warn();
  for (const SpeechFolder& folder : folders.speech) {
    const bool holds_out = training && training->validation.empty() && speakers_.empty();
    add_speakers(folder, holds_out, training ? 5 : 1, warn);
  }
  if (speakers_.empty()) fail("there is no folder of speech");
  noises_ = read_sounds(folders.noise, warn);
  if (!training) return;
  music_ = read_sounds(training->music, warn);
  for (const fs::path& folder : training->validation) {
    for (auto& speaker : read_speakers(folder, warn)) validation_.push_back(std::move(speaker.second));
  }
  if (validation_.size() < 2) {
    fail(training->validation.empty() ? "validation takes one speaker in twelve of the first folder, and"
                                      : "validation takes the speakers with 6 s of speech, and",
         " needs 2; add speakers");
  }
}

void Corpus::add_speakers(const SpeechFolder& folder, bool holds_out, std::size_t least, const Warn& warn) {
  in_range("a folder's weight", folder.weight, 1e-6, 1e6);
  std::vector<double> weights;
  for (auto& [name, recording] : read_speakers(folder.path, warn)) {
    const bool validates = holds_out && is_held_out(name);
    if (!validates) {
      weights.push_back(std::sqrt(recording.size()));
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
