#include "diarize/features/frames.hpp"

#include <algorithm>

#include "core/parallel/clips.hpp"

namespace earshot::diarize {
namespace {

/// A recording between the zeros that its first and last frames reach into.
class Padded final : public AudioSource {
 public:
  Padded(AudioSource& recording, StftShape shape) : recording_(recording), shape_(shape) { rewind(); }

  [[nodiscard]] AudioFormat format() const override { return recording_.format(); }
  [[nodiscard]] std::optional<std::int64_t> frames() const override { return recording_.frames(); }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return recording_.expected_frames();
  }
  [[nodiscard]] std::int64_t frames_read() const { return samples_read_ / format().channels; }

  std::span<float> read(std::span<float> buffer) override {
    if (zeros_ == 0 && !has_ended_) {
      const std::span<float> block = recording_.read(buffer);
      samples_read_ += std::ssize(block);
      if (!block.empty()) return block;
      has_ended_ = true;
      zeros_ = (shape_.size - 1UL) * format().channels;
    }
    buffer = buffer.first(std::min(buffer.size(), zeros_));
    std::ranges::fill(buffer, 0.F);
    zeros_ -= buffer.size();
    return buffer;
  }

  void rewind() override {
    recording_.rewind();
    zeros_ = static_cast<std::size_t>(shape_.delay()) * format().channels;
    samples_read_ = 0;
    has_ended_ = false;
  }

 private:
  AudioSource& recording_;
  StftShape shape_;
  std::size_t zeros_ = 0;
  std::int64_t samples_read_ = 0;
  bool has_ended_ = false;
};

}  // namespace

std::int64_t read_frames(AudioSource& recording, Framing framing, int threads, const Progress& progress,
                         const std::function<HandOn(const Frames&)>& work) {
  const StftShape shape = framing.shape;
  Padded padded(recording, shape);
  const std::size_t channels = recording.format().channels;
  const ClipLayout layout{.kept = static_cast<std::size_t>(framing.together) * shape.hop,
                          .after = static_cast<std::size_t>(shape.delay())};
  std::int64_t pieces = 0;
  for_each_clip(padded, layout, threads, progress, [&](const Clip& clip) -> HandOn {
    return [&pieces, hand_on = work({clip.samples, shape, channels, clip.start / shape.hop})] {
      ++pieces;
      hand_on();
    };
  });
  OrderedWork rest(threads);
  for (std::int64_t piece = pieces; piece < pieces + framing.empty_after; ++piece)
    rest.add([&, piece] { return work({{}, shape, channels, piece * framing.together}); });
  rest.finish();
  return padded.frames_read();
}

}  // namespace earshot::diarize
