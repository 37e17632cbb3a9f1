#include "core/parallel/clips.hpp"

#include <algorithm>

#include "core/io/block_reader.hpp"

namespace earshot {

void for_each_clip(AudioSource& source, ClipLayout layout, int threads, const Progress& progress,
                   const ClipWork& work) {
  const std::size_t channels = source.format().channels;
  std::vector<std::vector<float>> buffers;
  OrderedWork pieces(threads);
  buffers.resize(pieces.max_pending() + 1);
  BlockReader reader(source, progress);
  std::span<const float> shared;  // with the clip before
  for (std::size_t index = 0;; ++index) {
    const std::size_t middle = index * layout.kept;
    const std::size_t lead = std::min(middle, layout.before);
    std::vector<float>& buffer = buffers[index % buffers.size()];
    buffer.resize(std::max(buffer.size(), shared.size()));
    std::ranges::copy(shared, buffer.begin());
    const std::span<const float> samples =
        reader.fill(buffer, shared.size(), (lead + layout.kept + layout.after) * channels);
    const Clip clip{samples, static_cast<std::int64_t>(middle - lead), lead,
                    std::min(layout.kept, samples.size() / channels - lead)};
    if (clip.kept > 0) pieces.add([&work, clip] { return work(clip); });
    if (clip.kept < layout.kept) break;
    shared = samples.subspan((lead + layout.kept - std::min(middle + layout.kept, layout.before)) * channels);
  }
  pieces.finish();
}

}  // namespace earshot
