#include "speaker/embedding/windows.hpp"

#include "core/io/mono_source.hpp"
#include "core/parallel/clips.hpp"

namespace earshot::speaker {
namespace {

using Eigen::Index;

constexpr double kWindowFrames = 1.5 / kFrameS;
constexpr Index kMinFrames = 8;

}  // namespace

void cover_with_windows(Frames segment, bool overlapping, std::vector<Window>& windows) {
  const double hop_share = overlapping ? 0.5 : 1;
  const auto frames = static_cast<double>(segment.count());
  const double count = std::max(std::round((frames / kWindowFrames - 1) / hop_share), 0.0) + 1;
  const double length = frames / (1 + (count - 1) * hop_share);
  for (int index = 0; index < count; ++index) {
    const double start = static_cast<double>(segment.first) + index * hop_share * length;
    windows.push_back(
        {{std::lround(start), std::lround(start + length)}, static_cast<float>(frames * kFrameS / count)});
  }
}

std::vector<Window> windows_of(const Segmentation& segmentation, bool overlapping) {
  std::vector<Window> windows;
  for (Frames rest : runs_of(segmentation, 1, 1)) {
    auto change = std::ranges::lower_bound(segmentation.changes, rest.first);
    for (; change != segmentation.changes.end() && *change + kMinFrames <= rest.end; ++change) {
      if (*change < rest.first + kMinFrames) continue;
      cover_with_windows({rest.first, *change}, overlapping, windows);
      rest.first = *change;
    }
    if (rest.count() >= kMinFrames) cover_with_windows(rest, overlapping, windows);
  }
  return windows;
}

Matrix embed_windows(AudioSource& recording, std::span<const Window> windows, const Encoder& encoder,
                     int threads, const Progress& progress) {
  Matrix embeddings = Matrix::Zero(std::ssize(windows), encoder.dimensions());
  const auto first_sample = [](const Window& window) { return window.frames.first * kFrameSamples; };
  const auto work = [&](const Clip& clip) -> HandOn {
    const auto first_from = [&](std::size_t offset) {
      return std::ranges::lower_bound(windows, clip.start + static_cast<Index>(offset), {}, first_sample) -
             windows.begin();
    };
    for (Index index = first_from(0), end = first_from(clip.kept); index < end; ++index) {
      const std::span<const float> rest = clip.samples.subspan(first_sample(windows[index]) - clip.start);
      const std::size_t length = windows[index].frames.count() * kFrameSamples;
      if (rest.size() >= kMinWindowSamples)
        embeddings.row(index) = encoder.embed(rest.first(std::min(length, rest.size())));
    }
    return [] {};
  };
  MonoSource mono(recording, kRateHz);
  mono.rewind();
  for_each_clip(mono, {0, 2 * kMaxWindowSamples, kMaxWindowSamples}, std::min(threads, kMaxThreads), progress,
                work);
  return embeddings;
}

}  // namespace earshot::speaker
