#include "earshot/core/merged_source.hpp"

#include "core/arrays.hpp"
#include "core/check.hpp"

namespace earshot {

MergedSource::MergedSource(const std::vector<std::filesystem::path>& paths, const ReadOptions& options) {
  in_range("the number of files to merge", std::ssize(paths), 1, kMaxChannels);
  for (const std::filesystem::path& path : paths) {
    const AudioFormat part = readers_.emplace_back(std::make_unique<AudioReader>(path, options))->format();
    if (format_.channels > 0 && part.sample_rate_hz != format_.sample_rate_hz)
      fail(path.string(), " has ", part.sample_rate_hz, " Hz, but ", paths.front().string(), " has ",
           format_.sample_rate_hz);
    format_ = AudioFormat{part.sample_rate_hz, format_.channels + part.channels}.checked();
  }
}

std::optional<std::int64_t> MergedSource::frames() const {
  std::int64_t longest = 0;
  for (const auto& reader : readers_) {
    const std::optional<std::int64_t> frames = reader->frames();
    if (!frames) return {};
    longest = std::max(longest, *frames);
  }
  return longest;
}

std::span<float> MergedSource::read(std::span<float> buffer) {
  if (readers_.size() == 1) return readers_.front()->read(buffer);
  Eigen::Map<Matrix> merged(buffer.data(), std::ssize(buffer) / format_.channels, format_.channels);
  merged.setZero();
  Eigen::Index longest = 0;
  Eigen::Index first = 0;
  for (const auto& reader : readers_) {
    const int channels = reader->format().channels;
    part_.resize(merged.rows() * channels);
    const Eigen::Index frames = std::ssize(reader->read(part_)) / channels;
    merged.block(0, first, frames, channels) = Eigen::Map<const Matrix>(part_.data(), frames, channels);
    longest = std::max(longest, frames);
    first += channels;
  }
  return buffer.first(longest * format_.channels);
}

void MergedSource::rewind() {
  for (const auto& reader : readers_) reader->rewind();
}

}  // namespace earshot
