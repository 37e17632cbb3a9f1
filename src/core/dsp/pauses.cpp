#include "core/dsp/pauses.hpp"

#include <algorithm>

#include "core/arrays.hpp"

namespace earshot {

std::vector<float> without_pauses(std::span<const float> samples, bool over_noise) {
  constexpr Eigen::Index kBlock = 320;
  constexpr Eigen::Index kKeptBlocks = 5;  // on each side of speech
  constexpr float kSilentPower = 1e-8F;
  const Eigen::Index blocks = std::ssize(samples) / kBlock;
  if (blocks == 0) return {};
  Eigen::ArrayXf power(blocks);
  for (Eigen::Index block = 0; block < blocks; ++block) {
    const Eigen::Array<float, kBlock, 1> part = as_array(samples.subspan(block * kBlock, kBlock));
    power[block] = (part - part.mean()).square().mean();
  }
  // Speech is within 25 dB of the loud blocks: not of the loudest, which may be a click.
  std::vector<float> sounding;
  std::ranges::copy_if(power, std::back_inserter(sounding), [](float value) { return value > kSilentPower; });
  if (sounding.empty()) return {};
  std::ranges::sort(sounding);
  const float loud = sounding[sounding.size() * 19 / 20];
  const float floor = over_noise ? std::min(4 * sounding[sounding.size() / 10], 0.05F * loud) : 0;
  const float threshold = std::max({loud * 3e-3F, floor, kSilentPower});
  std::vector<float> speech;
  for (Eigen::Index block = 0; block < blocks; ++block) {
    const Eigen::Index first = std::max<Eigen::Index>(block - kKeptBlocks, 0);
    if (power.segment(first, std::min(block + kKeptBlocks + 1, blocks) - first).maxCoeff() < threshold)
      continue;
    speech.insert(speech.end(), samples.begin() + block * kBlock, samples.begin() + (block + 1) * kBlock);
  }
  return speech;
}

}  // namespace earshot
