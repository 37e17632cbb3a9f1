#include "eval/simulation/corpus.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <numeric>

#include "core/arrays.hpp"
#include "core/check.hpp"
#include "core/dsp/pauses.hpp"
#include "core/parallel/parallel.hpp"
#include "core/text/text.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/eval/mixing.hpp"

namespace earshot::eval {
namespace {

namespace fs = std::filesystem;

constexpr float kFullScale = 32767;
constexpr std::size_t kMinSpeakerSamples = 6UL * kRateHz;

Samples read_samples(const fs::path& path) { return to_mono(read_audio(path), kRateHz); }

std::vector<fs::path> speaker_folders(const fs::path& folder) {
  if (!fs::is_directory(folder)) fail(folder.string(), ": it is not a folder");
  std::vector<fs::path> folders;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory()) folders.push_back(entry.path());
  }
  std::ranges::sort(folders);
  return folders;
}

/// By name, so that every run on a corpus holds out the same speakers.
bool is_held_out(const fs::path& speaker) {
  const std::string name = speaker.filename().string();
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

void Recording::append(Samples samples) {
  set_rms(samples, kSpeechLevel);
  std::ranges::transform(samples, std::back_inserter(samples_), [](float sample) {
    return static_cast<std::int16_t>(std::lrint(std::clamp(sample, -1.F, 1.F) * kFullScale));
  });
}

Samples Recording::excerpt(std::size_t start, std::size_t length, int speed_percent) const {
  Audio played{.format = {kRateHz / 100 * speed_percent, 1},
               .samples = Samples(length * speed_percent / 100 + 1)};
  for (std::span<float> rest = played.samples; !rest.empty(); start = 0) {
    start %= size();
    const std::size_t count = std::min(rest.size(), size() - start);
    as_array(rest.first(count)) =
        as_array(std::span(samples_).subspan(start, count)).cast<float>() / kFullScale;
    rest = rest.subspan(count);
  }
  Samples samples = resample(played, kRateHz).samples;
  samples.resize(length);
  return samples;
}

Corpus::Corpus(const CorpusFolders& options, bool for_training) {
  const std::size_t least = for_training ? 5 : 1;
  for (const SpeechFolder& folder : options.speech) {
    in_range("a folder's weight", folder.weight, 1e-6, 1e6);
    const std::vector<fs::path> names = speaker_folders(folder.path);
    std::vector<Recording> recordings(names.size());
    in_parallel(names.size(), [&](std::size_t i) {
      for (const fs::path& file : audio_files_under(names[i])) {
        recordings[i].append(without_pauses(read_samples(file)));
      }
    });
    std::vector<double> weights;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (recordings[i].size() < kMinSpeakerSamples) continue;
      const bool validates = for_training && folder_starts_.size() == 1 && is_held_out(names[i]);
      if (!validates) {
        weights.push_back(std::sqrt(recordings[i].size()));
        names_.push_back(names[i].filename());
      }
      (validates ? validation_ : speakers_).push_back(std::move(recordings[i]));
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
  if (speakers_.empty()) fail("there is no folder of speech");
  if (for_training && validation_.size() < 2)
    fail("validation takes one speaker in twelve of the first folder, and needs 2; add speakers");
  for (const fs::path& folder : options.noise) {
    for (const fs::path& file : audio_files_under(folder)) {
      Samples samples = read_samples(file);
      if (rms(samples) > 0) noises_.emplace_back().append(std::move(samples));
    }
  }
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
         fixed(hours(noises_), 1) + " h of noise";
}

}  // namespace earshot::eval
