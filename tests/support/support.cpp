#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "earshot/eval/mixing.hpp"

namespace earshot {

void InScratchFolder::SetUp() {
  std::string name = (fs::temp_directory_path() / "earshot-test-XXXXXX").string();
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  fs::current_path(name);
}

void InScratchFolder::TearDown() {
  const fs::path scratch = fs::current_path();
  fs::current_path(previous_);
  if (scratch != previous_) fs::remove_all(scratch);
}

std::vector<std::string> InScratchFolder::files_in(const fs::path& folder) {
  std::vector<std::string> names;
  if (!fs::exists(folder)) return names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(folder).string());
  }
  std::ranges::sort(names);
  return names;
}

Audio tone(AudioFormat format, double frequency_hz, double seconds, float amplitude) {
  Audio audio{format};
  for (int frame = 0; frame < std::lround(seconds * format.sample_rate_hz); ++frame) {
    const double phase = 2 * std::numbers::pi * frequency_hz * frame / format.sample_rate_hz;
    audio.samples.insert(audio.samples.end(), format.channels,
                         amplitude * static_cast<float>(std::sin(phase)));
  }
  return audio;
}

float max_difference(std::span<const float> first, std::span<const float> second) {
  if (first.size() != second.size()) return INFINITY;
  float largest = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (std::isnan(first[i] - second[i])) return INFINITY;
    largest = std::max(largest, std::abs(first[i] - second[i]));
  }
  return largest;
}

double level_db(std::span<const float> samples, std::span<const float> reference) {
  return 20 * std::log10(eval::rms(samples) / eval::rms(reference));
}

Audio channel_of(const Audio& audio, int channel) {
  Audio mono{{audio.format.sample_rate_hz, 1}};
  for (std::size_t at = channel; at < audio.samples.size(); at += audio.format.channels)
    mono.samples.push_back(audio.samples[at]);
  return mono;
}

std::vector<std::span<const float>> random_blocks(const Audio& audio, std::mt19937& random) {
  std::vector<std::span<const float>> blocks;
  for (std::span<const float> rest = audio.samples; !rest.empty();
       rest = rest.subspan(blocks.back().size())) {
    const std::size_t frames = random() % (random() % 2 == 0 ? 8 : 2000);
    blocks.push_back(rest.first(std::min(frames * audio.format.channels, rest.size())));
  }
  return blocks;
}

}  // namespace earshot
