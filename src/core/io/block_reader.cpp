#include "core/io/block_reader.hpp"

#include <algorithm>

#include "earshot/core/error.hpp"

namespace earshot {

BlockReader::BlockReader(AudioSource& source, const Progress& progress)
    : source_(source),
      progress_(progress),
      block_samples_(static_cast<std::size_t>(source.format().sample_rate_hz / (source.is_live() ? 100 : 4)) *
                     source.format().channels),
      all_samples_(static_cast<double>(source.expected_frames().value_or(0)) * source.format().channels) {}

std::span<const float> BlockReader::read(std::vector<float>& buffer, std::size_t from, std::size_t most) {
  if (has_ended_) return {};
  const double share =
      all_samples_ > 0 ? std::min(static_cast<double>(done_samples_) / all_samples_, 1.0) : 0.0;
  if (done_samples_ > 0 && progress_ && !progress_(share)) throw Cancelled();
  const std::size_t room = std::min(block_samples_, most);
  buffer.resize(std::max(buffer.size(), from + room));
  const std::span<const float> block = source_.read(std::span(buffer).subspan(from, room));
  has_ended_ = block.empty();
  done_samples_ += block.size();
  return block;
}

std::span<const float> BlockReader::fill(std::vector<float>& buffer, std::size_t from, std::size_t to) {
  while (from < to && !has_ended_) from += read(buffer, from, to - from).size();
  return std::span(buffer).first(from);
}

}  // namespace earshot
