#include "earshot/extract/extractor.hpp"

#include <tbb/parallel_for.h>

#include "core/check.hpp"
#include "core/trimmed_sink.hpp"
#include "earshot/core/resample.hpp"
#include "extract/clip.hpp"
#include "extract/model.hpp"

namespace earshot::extract {
namespace {

/// Gathers a stream into overlapping clips, one for each thread, and passes on their middles in order.
class ClipStream {
 public:
  ClipStream(const Voice& voice, ClipLayout layout, int threads, AudioSink sink)
      : voice_(voice), layout_(layout), threads_(threads), sink_(std::move(sink)) {}

  void push(std::span<const float> samples) {
    pending_.insert(pending_.end(), samples.begin(), samples.end());
    while (pending_.size() >= done_ + threads_ * layout_.kept + layout_.margin) run_clips();
  }

  void finish() {
    while (done_ < pending_.size()) run_clips();
  }

 private:
  void run_clips() {
    const std::size_t count = std::min(threads_, (pending_.size() - done_ + layout_.kept - 1) / layout_.kept);
    std::vector<std::vector<float>> results(count);
    const auto start_of = [&](std::size_t clip) {
      return std::min(done_ + clip * layout_.kept, pending_.size());
    };
    const auto lead_of = [&](std::size_t clip) { return std::min(start_of(clip), layout_.margin); };
    const auto run_clip = [&](std::size_t clip) {
      const std::span<const float> to_end =
          std::span(pending_).first(std::min(start_of(clip + 1) + layout_.margin, pending_.size()));
      results[clip] =
          extract_clip(to_end.subspan(start_of(clip) - lead_of(clip)), layout_.rate_multiple, voice_);
    };
    if (count == 1) {
      run_clip(0);
    } else {
      tbb::parallel_for(std::size_t{0}, count, run_clip);
    }
    for (std::size_t clip = 0; clip < count; ++clip) {
      sink_(std::span(results[clip]).subspan(lead_of(clip), start_of(clip + 1) - start_of(clip)));
    }
    const std::size_t lead = lead_of(count);
    pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(start_of(count) - lead));
    done_ = lead;
  }

  Voice voice_;
  ClipLayout layout_;
  std::size_t threads_;
  AudioSink sink_;
  std::vector<float> pending_;
  std::size_t done_ = 0;  ///< The first samples of `pending_`, which are kept only as the next clip's margin.
};

}  // namespace

void extract(AudioSource& mixture, const Voice& voice, const AudioSink& sink, const Options& options,
             const Progress& progress) {
  const AudioFormat format = mixture.format().checked();
  const ClipLayout layout = clip_layout(voice.impl().model, format.sample_rate_hz);
  Resampler to_working_rate({format.sample_rate_hz, 1}, layout.rate_multiple * kRateHz);
  Resampler to_own_rate({layout.rate_multiple * kRateHz, 1}, format.sample_rate_hz);
  TrimmedSink output(sink, 0);
  ClipStream clips(voice, layout, in_range("the number of threads", options.threads, 1, 1024),
                   [&](std::span<const float> samples) { output(to_own_rate.process(samples)); });
  std::vector<float> mono;
  const auto take = [&](std::span<const float> block) {
    mix_down(block, format.channels, mono);
    clips.push(to_working_rate.process(mono));
  };
  output.end_at(drain(mixture, take, progress));
  clips.push(to_working_rate.finish());
  clips.finish();
  output(to_own_rate.finish());
  output(std::vector<float>(output.missing()));  // two changes of rate may round the length down
}

Audio extract(const Audio& mixture, const Voice& voice, const Options& options) {
  MemorySource source(mixture);
  Audio result{.format = {mixture.format.sample_rate_hz, 1}};
  result.samples.reserve(mixture.frames());
  extract(source, voice, append_to(result.samples), options);
  return result;
}

}  // namespace earshot::extract
