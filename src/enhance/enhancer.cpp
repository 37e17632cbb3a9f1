#include "earshot/enhance/enhancer.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/denormals.hpp"
#include "core/trimmed_sink.hpp"
#include "enhance/neural_guide.hpp"
#include "enhance/suppressor.hpp"

namespace earshot::enhance {
namespace {

/// Pitch changes little in this time, so shorter hops share an estimate.
constexpr double kPitchHopMs = 12;

StftShape shape_for(AudioFormat format, const Options& options) {
  const double hop_ms = options.hop_ms.value_or(options.method == Method::kPhase ? 4 : kNeuralHopMs);
  in_range("the hop in ms", hop_ms, 1, 16);
  if (options.method == Method::kNeural && hop_ms != kNeuralHopMs)
    fail("the hop in ms is ", hop_ms, "; the neural method takes only ", kNeuralHopMs);
  return StftShape::near(format.sample_rate_hz, kFrameMs, hop_ms);
}

double attenuation_of(const Options& options) {
  const double decibels = options.max_attenuation_db.value_or(options.method == Method::kNeural ? 30 : 18);
  return in_range("the maximum attenuation in dB", decibels, 0, 60);
}

std::optional<PitchTracker> tracker_for(AudioFormat format, StftShape shape, const Options& options) {
  if (options.method != Method::kPhase || options.phase_blind) return {};
  const double hop_ms = 1000.0 * shape.hop / format.sample_rate_hz;
  return PitchTracker(format, hop_ms * std::max(std::round(kPitchHopMs / hop_ms), 1.0));
}

std::optional<NeuralGuide> guide_for(AudioFormat format, StftShape shape, const Options& options) {
  if (options.method == Method::kNeural)
    return NeuralGuide(options.model ? *options.model : Model(), format, shape);
  if (options.model) fail("only the neural method takes a model");
  return {};
}

}  // namespace

class Enhancer::Impl {
 public:
  Impl(AudioFormat format, const Options& options)
      : channels_(format.channels),
        shape_(shape_for(format, options)),
        hop_(shape_.hop * channels_),
        phase_blind_(options.phase_blind),
        pitch_tracker_(tracker_for(format, shape_, options)),
        guide_(guide_for(format, shape_, options)),
        look_ahead_(pitch_tracker_ ? (pitch_tracker_->shape().size - shape_.size) / 2 * channels_ : 0),
        max_hops_(guide_ ? NeuralGuide::kMaxFrames : 1),
        analyzer_(shape_, format.channels),
        suppressor_(format, shape_, attenuation_of(options)),
        synthesizer_(shape_, format.channels),
        spectra_(shape_.bins() * format.channels, guide_ ? max_hops_ : 0),
        waiting_(look_ahead_ + max_hops_ * hop_),
        ready_((1 + max_hops_) * hop_) {}

  void process(std::span<const float> input, std::span<float> output, const SpeechSink& on_speech) {
    if (input.size() != output.size() || input.size() % channels_ != 0) {
      fail("the blocks have ", input.size(), " and ", output.size(),
           " samples; they must be the same whole number of frames");
    }
    if (on_speech && !guide_) fail("only the neural method gives speech probabilities");
    check_samples(input);
    const FlushDenormals flush;
    while (!input.empty()) {
      const std::size_t count = std::min(input.size(), max_hops_ * hop_ - position_);
      std::copy_n(input.data(), count, &waiting_[look_ahead_ + position_]);
      const std::size_t done = (position_ + count) / hop_ * hop_;
      if (done > 0) guide_ ? process_guided(done, on_speech) : process_hop();
      std::copy_n(&ready_[position_], count, output.data());
      position_ += count - done;
      input = input.subspan(count);
      output = output.subspan(count);
      if (done == 0) continue;
      std::copy(waiting_.data() + done, waiting_.data() + done + look_ahead_ + position_, waiting_.data());
      std::copy_n(&ready_[done], hop_, ready_.data());
    }
  }

  [[nodiscard]] int latency_frames() const { return shape_.size + static_cast<int>(look_ahead_ / channels_); }
  [[nodiscard]] int hop_frames() const { return shape_.hop; }

 private:
  /// The pitch's long frame gets the newest hop and the short frame an older one, so that their middles meet.
  void process_hop() {
    std::optional<Pitch> pitch;
    if (pitch_tracker_) {
      pitch_tracker_->push(std::span(waiting_).last(hop_));
      pitch = pitch_tracker_->pitch();
    }
    analyzer_.push(std::span(waiting_).first(hop_), [&](Spectrum spectrum) {
      suppressor_.apply(spectrum, pitch);
      std::ranges::copy(synthesizer_.push(spectrum), &ready_[hop_]);
    });
  }

  /// The network takes all the hops that are there at once, which saves passes over its weights.
  void process_guided(std::size_t samples, const SpeechSink& on_speech) {
    int frames = 0;
    analyzer_.push(std::span(waiting_).first(samples), [&](Spectrum spectrum) {
      guide_->push(spectrum);
      spectra_.col(frames++) = as_array(spectrum);
    });
    guide_->run();
    for (int frame = 0; frame < frames; ++frame) {
      const Spectrum spectrum(spectra_.col(frame).data(), spectra_.rows());
      suppressor_.apply(spectrum, guide_->speech_share(frame),
                        phase_blind_ ? std::nullopt : std::optional(guide_->pitch(frame)));
      std::ranges::copy(synthesizer_.push(spectrum), &ready_[(1 + frame) * hop_]);
      if (on_speech) on_speech(guide_->speech_probability(frame));
    }
  }

  std::size_t channels_;
  StftShape shape_;
  std::size_t hop_;  ///< This and `look_ahead_` count samples.
  bool phase_blind_;
  std::optional<PitchTracker> pitch_tracker_;
  std::optional<NeuralGuide> guide_;
  std::size_t look_ahead_;
  int max_hops_;
  StftAnalyzer analyzer_;
  Suppressor suppressor_;
  StftSynthesizer synthesizer_;
  Eigen::ArrayXXcf spectra_;
  std::vector<float> waiting_;
  std::vector<float> ready_;  ///< The hop that is going out, then room for new ones.
  std::size_t position_ = 0;  ///< In the current hop.
};

Enhancer::Enhancer(AudioFormat format, const Options& options)
    : impl_(std::make_unique<Impl>(format.checked(), options)) {}
Enhancer::Enhancer(Enhancer&&) noexcept = default;
Enhancer& Enhancer::operator=(Enhancer&&) noexcept = default;
Enhancer::~Enhancer() = default;

void Enhancer::process(std::span<const float> input, std::span<float> output, const SpeechSink& on_speech) {
  impl_->process(input, output, on_speech);
}

int Enhancer::latency_frames() const { return impl_->latency_frames(); }

int Enhancer::hop_frames() const { return impl_->hop_frames(); }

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
