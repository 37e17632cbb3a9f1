#include "diarize/features/live_channels.hpp"

#include <numeric>

#include "core/arrays.hpp"
#include "core/check.hpp"
#include "earshot/diarize/array.hpp"

namespace earshot::diarize {

std::vector<int> live_channels(AudioSource& recording, std::vector<int> channels) {
  // A dead channel's loudest moment stays this far below that of all.
  constexpr float kDeadShare = 1e-4F;
  constexpr int kLeastSeconds = 10;
  const AudioFormat format = recording.format().checked();
  if (channels.empty()) {
    channels.resize(format.channels);
    std::iota(channels.begin(), channels.end(), 0);
  }
  for (const int channel : channels) in_range("a channel, counted from 0,", channel, 0, format.channels - 1);
  recording.rewind();
  std::vector<float> buffer(static_cast<std::size_t>(format.sample_rate_hz) * format.channels);
  Eigen::ArrayXf loudest = Eigen::ArrayXf::Zero(std::ssize(channels));
  const auto is_live = [&](Eigen::Index index) { return loudest[index] > kDeadShare * loudest.maxCoeff(); };
  for (int seconds = 0; seconds < kLeastSeconds || !(loudest > kDeadShare * loudest.maxCoeff()).all();
       ++seconds) {
    const std::span<const float> block = recording.read(buffer);
    if (block.empty()) break;
    const Eigen::Map<const Matrix> samples(block.data(), std::ssize(block) / format.channels,
                                           format.channels);
    Eigen::RowVectorXf energy = Eigen::RowVectorXf::Zero(format.channels);
    for (Eigen::Index frame = 1; frame < samples.rows(); frame += 3)
      energy += (samples.row(frame) - samples.row(frame - 1)).cwiseAbs2();
    loudest = loudest.max(energy(channels).array().transpose());
  }
  std::vector<int> live;
  for (Eigen::Index index = 0; index < loudest.size(); ++index) {
    if (is_live(index)) live.push_back(channels[index]);
  }
  if (live.size() < 2) live = channels;
  in_range("the number of microphones", std::ssize(live), 2, kMaxMicrophones);
  return live;
}

}  // namespace earshot::diarize
