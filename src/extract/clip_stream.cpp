#include "extract/clip_stream.hpp"

#include "core/check.hpp"
#include "core/denormals.hpp"
#include "core/parallel.hpp"
#include "earshot/core/resample.hpp"
#include "extract/features.hpp"

namespace earshot::extract {
namespace {

class ClipStream {
 public:
  ClipStream(ClipLayout layout, int threads, const ClipWork& work)
      : layout_(layout), threads_(threads), work_(work) {}

  void push(std::span<const float> samples) {
    pending_.insert(pending_.end(), samples.begin(), samples.end());
    while (pending_.size() >= done_ + threads_ * layout_.kept + layout_.margin) run_clips();
  }

  void finish() {
    while (done_ < pending_.size()) run_clips();
  }

 private:
  [[nodiscard]] Clip clip_at(std::size_t index) const {
    const std::size_t middle = std::min(done_ + index * layout_.kept, pending_.size());
    const std::size_t lead = std::min(middle, layout_.margin);
    const std::size_t rest = pending_.size() - middle;
    return {.samples = std::span(pending_).subspan(middle - lead,
                                                   lead + std::min(rest, layout_.kept + layout_.margin)),
            .start = dropped_ + static_cast<std::int64_t>(middle - lead),
            .lead = lead,
            .kept = std::min(rest, layout_.kept)};
  }

  void run_clips() {
    std::vector<std::function<void()>> results(
        std::min(threads_, (pending_.size() - done_ + layout_.kept - 1) / layout_.kept));
    in_parallel(results.size(), [&](std::size_t index) {
      const FlushDenormals flush;
      results[index] = work_(clip_at(index));
    });
    for (const auto& hand_on : results) hand_on();
    const Clip next = clip_at(results.size());
    pending_.erase(pending_.begin(), pending_.begin() + (next.start - dropped_));
    dropped_ = next.start;
    done_ = next.lead;
  }

  ClipLayout layout_;
  std::size_t threads_;
  const ClipWork& work_;
  std::vector<float> pending_;
  std::int64_t dropped_ = 0;
  std::size_t done_ = 0;  ///< The first samples of `pending_`, which are kept only as the next clip's margin.
};

}  // namespace

void drain_mono(AudioSource& source, int rate_hz, const AudioSink& sink, const Progress& progress,
                const std::function<void(std::int64_t)>& at_end) {
  const AudioFormat format = source.format().checked();
  Resampler resampler({format.sample_rate_hz, 1}, rate_hz);
  std::vector<float> mono;
  const auto take = [&](std::span<const float> block) {
    mix_down(block, format.channels, mono);
    sink(resampler.process(mono));
  };
  const std::int64_t frames = drain(source, take, progress);
  if (at_end) at_end(frames);
  sink(resampler.finish());
}

void for_each_clip(AudioSource& source, ClipLayout layout, int threads, const ClipWork& work,
                   const Progress& progress, const std::function<void(std::int64_t)>& at_end) {
  ClipStream clips(layout, in_range("the number of threads", threads, 1, 1024), work);
  drain_mono(
      source, layout.rate_multiple * kRateHz, [&](std::span<const float> samples) { clips.push(samples); },
      progress, at_end);
  clips.finish();
}

}  // namespace earshot::extract
