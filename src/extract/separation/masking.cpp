#include "extract/separation/masking.hpp"

#include "core/dsp/trimmed_sink.hpp"

namespace earshot::extract {
namespace {

/// A sample lies in this many frames.
constexpr int kOverlappingFrames = kFraming.size / kFraming.hop;

/// Turns masked frames into one track's samples.
class Track {
 public:
  Track(StftShape shape, std::size_t length, std::vector<float>& samples)
      : synthesizer_(shape, 1),
        sink_(append_to(samples), shape.delay()),
        gains_(shape.bins()),
        silence_(shape.hop) {
    samples.reserve(length);
    sink_.end_at(static_cast<std::int64_t>(length));
  }

  void push(Spectrum spectrum, std::span<const std::complex<float>> masks) {
    spread_over_bins(masks, gains_);
    // Written out, since Eigen's complex product rounds by the address, and so by the thread.
    for (Eigen::Index bin = 0; bin < gains_.size(); ++bin)
      gains_[bin] = spectrum[bin] * gains_[bin].real() +
                    std::complex(-spectrum[bin].imag(), spectrum[bin].real()) * gains_[bin].imag();
    sink_(synthesizer_.push(as_span(gains_)));
    ringing_frames_ = kOverlappingFrames;
  }

  void push_silence() {
    if (ringing_frames_ == 0) return sink_(silence_);
    --ringing_frames_;
    sink_(synthesizer_.push(as_span(gains_.setZero())));
  }

 private:
  StftSynthesizer synthesizer_;
  TrimmedSink sink_;
  Eigen::ArrayXcf gains_;
  std::vector<float> silence_;
  int ringing_frames_ = 0;
};

}  // namespace

Steps masked_steps(const Clip& clip, int rate_multiple) {
  return {static_cast<Eigen::Index>(clip.lead) / (Eigen::Index{kStepSamples} * rate_multiple),
          frame_count(clip.lead + clip.kept, rate_multiple) / kFramesPerStep};
}

std::vector<std::vector<float>> apply_masks(const Clip& clip, int rate_multiple, std::size_t tracks,
                                            const MaskSource& masks_at) {
  const StftShape shape = stft_at(rate_multiple);
  std::vector<std::vector<float>> samples(tracks);
  std::vector<Track> outputs;
  outputs.reserve(tracks);
  for (std::vector<float>& each : samples) outputs.emplace_back(shape, clip.kept, each);

  const Steps steps = masked_steps(clip, rate_multiple);
  const Steps read = steps.widened(kOverlappingFrames / kFramesPerStep, steps.end);
  std::vector<std::optional<StepMasks>> masks(tracks);
  Eigen::Index next_frame = read.first * kFramesPerStep;
  const auto on_frame = [&](Spectrum spectrum) {
    const Eigen::Index step = next_frame / kFramesPerStep;
    const Eigen::Index part = next_frame++ % kFramesPerStep;
    for (std::size_t track = 0; steps.has(step) && track < tracks; ++track) {
      if (part == 0) masks[track] = masks_at(track, step);
      masks[track] ? outputs[track].push(spectrum, as_span(*masks[track]).subspan(part * kBands, kBands))
                   : outputs[track].push_silence();
    }
  };
  const std::vector<float> centred = without_offset(clip.samples);
  const std::size_t step_samples = static_cast<std::size_t>(kStepSamples) * rate_multiple;
  StftAnalyzer analyzer(shape, 1);
  analyzer.push(std::span(centred)
                    .first(std::min(centred.size(), read.end * step_samples))
                    .subspan(read.first * step_samples),
                on_frame);
  analyzer.finish(on_frame);
  return samples;
}

}  // namespace earshot::extract
