#include "earshot/enhance/enhancer.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/denormals.hpp"
#include "core/trimmed_sink.hpp"
#include "enhance/suppressor.hpp"

namespace earshot::enhance {
namespace {

constexpr double kFrameMs = 32;
/// Pitch changes little in this time, so shorter hops share an estimate.
constexpr double kPitchHopMs = 12;

StftShape shape_for(AudioFormat format, const Options& options) {
  const double hop_ms = options.hop_ms.value_or(options.method == Method::kPhase ? 4 : 16);
  return StftShape::near(format.sample_rate_hz, kFrameMs, in_range("the hop in ms", hop_ms, 1, 16));
}

std::optional<PitchTracker> tracker_for(AudioFormat format, StftShape shape, Method method) {
  if (method != Method::kPhase) return {};
  const double hop_ms = 1000.0 * shape.hop / format.sample_rate_hz;
  return PitchTracker(format, hop_ms * std::max(std::round(kPitchHopMs / hop_ms), 1.0));
}

}  // namespace

class Enhancer::Impl {
 public:
  Impl(AudioFormat format, const Options& options)
      : channels_(format.channels),
        shape_(shape_for(format, options)),
        pitch_tracker_(tracker_for(format, shape_, options.method)),
        look_ahead_(pitch_tracker_ ? (pitch_tracker_->shape().size - shape_.size) / 2 : 0),
        analyzer_(shape_, format.channels),
        suppressor_(format, shape_,
                    in_range("the maximum attenuation in dB", options.max_attenuation_db, 0, 60)),
        synthesizer_(shape_, format.channels),
        waiting_((look_ahead_ + shape_.hop) * channels_),
        ready_(shape_.hop * channels_) {}

  void process(std::span<const float> input, std::span<float> output) {
    if (input.size() != output.size() || input.size() % channels_ != 0) {
      fail("the blocks have ", input.size(), " and ", output.size(),
           " samples; they must be the same whole number of frames");
    }
    check_samples(input);
    const FlushDenormals flush;
    while (!input.empty()) {
      const std::size_t count = std::min(input.size(), ready_.size() - position_);
      std::copy_n(input.data(), count, &waiting_[look_ahead_ * channels_ + position_]);
      std::copy_n(&ready_[position_], count, output.data());
      input = input.subspan(count);
      output = output.subspan(count);
      position_ += count;
      if (position_ == ready_.size()) process_hop();
    }
  }

  [[nodiscard]] int latency_frames() const { return shape_.size + look_ahead_; }

 private:
  /// The pitch's long frame gets the newest hop and the short frame an older one, so that their middles meet.
  void process_hop() {
    std::optional<Pitch> pitch;
    if (pitch_tracker_) {
      pitch_tracker_->push(std::span(waiting_).last(ready_.size()));
      pitch = pitch_tracker_->pitch();
    }
    analyzer_.push(std::span(waiting_).first(ready_.size()), [&](Spectrum spectrum) {
      suppressor_.apply(spectrum, pitch);
      std::ranges::copy(synthesizer_.push(spectrum), ready_.begin());
    });
    std::shift_left(waiting_.begin(), waiting_.end(), std::ssize(ready_));
    position_ = 0;
  }

  std::size_t channels_;
  StftShape shape_;
  std::optional<PitchTracker> pitch_tracker_;
  int look_ahead_;
  StftAnalyzer analyzer_;
  Suppressor suppressor_;
  StftSynthesizer synthesizer_;
  std::vector<float> waiting_;
  std::vector<float> ready_;
  std::size_t position_ = 0;
};

Enhancer::Enhancer(AudioFormat format, const Options& options)
    : impl_(std::make_unique<Impl>(format.checked(), options)) {}
Enhancer::Enhancer(Enhancer&&) noexcept = default;
Enhancer& Enhancer::operator=(Enhancer&&) noexcept = default;
Enhancer::~Enhancer() = default;

void Enhancer::process(std::span<const float> input, std::span<float> output) {
  impl_->process(input, output);
}

int Enhancer::latency_frames() const { return impl_->latency_frames(); }

void enhance(AudioSource& noisy, const AudioSink& sink, const Options& options, const Progress& progress) {
  Enhancer enhancer(noisy.format(), options);
  const std::int64_t delay = std::int64_t{enhancer.latency_frames()} * noisy.format().channels;
  TrimmedSink aligned(sink, delay);
  std::vector<float> enhanced;
  const auto pass = [&](std::span<const float> block) {
    enhanced.resize(block.size());
    enhancer.process(block, enhanced);
    aligned(enhanced);
  };
  drain(noisy, pass, progress);
  pass(std::vector<float>(delay));
}

Audio enhance(const Audio& noisy, const Options& options) {
  MemorySource source(noisy);
  Audio result{.format = noisy.format};
  result.samples.reserve(noisy.samples.size());
  enhance(source, append_to(result.samples), options);
  return result;
}

}  // namespace earshot::enhance
