#include "earshot/enhance/enhancer.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/parallel/denormals.hpp"
#include "enhance/stages.hpp"

namespace earshot::enhance {
namespace {

Options causal(Options options) {
  options.look_ahead = false;
  return options;
}

}  // namespace

/// Takes blocks of any size through the stages.
class Enhancer::Impl {
 public:
  Impl(AudioFormat format, const Options& options)
      : stages(format, causal(options)),
        channels_(format.channels),
        hop_(stages.hop_samples()),
        batch_(stages.make_batch(stages.is_neural() ? NeuralEstimator::kFramesTogether : 1)),
        ready_(hop_ + batch_.samples.size()) {}

  void process(std::span<const float> input, std::span<float> output, const SpeechSink& on_speech) {
    if (input.size() != output.size() || input.size() % channels_ != 0) {
      fail("the blocks have ", input.size(), " and ", output.size(),
           " samples; they must be the same whole number of frames");
    }
    if (on_speech && !stages.is_neural()) fail("only the neural method gives speech probabilities");
    check_samples(input);
    const FlushDenormals flush;
    while (!input.empty()) {
      float* waiting = batch_.samples.data();
      const std::size_t count = std::min(input.size(), batch_.samples.size() - position_);
      std::copy_n(input.data(), count, waiting + position_);
      const std::size_t done = (position_ + count) / hop_ * hop_;
      if (done > 0) run(done / hop_, on_speech);
      std::copy_n(&ready_[position_], count, output.data());
      position_ += count - done;
      input = input.subspan(count);
      output = output.subspan(count);
      if (done == 0) continue;
      std::copy_n(waiting + done, position_, waiting);
      std::copy_n(&ready_[done], hop_, ready_.data());
    }
  }

  void reset() {
    stages.reset();
    std::ranges::fill(ready_, 0.F);
    position_ = 0;
  }

  Stages stages;

 private:
  void run(std::size_t hops, const SpeechSink& on_speech) {
    batch_.hops = hops;
    stages.analyze(batch_);
    stages.estimate(batch_);
    stages.synthesize(batch_);
    std::copy_n(batch_.samples.data(), hops * hop_, &ready_[hop_]);
    for (std::size_t hop = 0; on_speech && hop < hops; ++hop) on_speech(batch_.speech_probability(hop));
  }

  std::size_t channels_;
  std::size_t hop_;  ///< In samples.
  Batch batch_;
  std::vector<float> ready_;  ///< The hop that is going out, then room for new ones.
  std::size_t position_ = 0;  ///< In the current hop.
};

Enhancer::Enhancer(AudioFormat format, const Options& options)
    : impl_(std::make_unique<Impl>(format, options)) {}
Enhancer::Enhancer(Enhancer&&) noexcept = default;
Enhancer& Enhancer::operator=(Enhancer&&) noexcept = default;
Enhancer::~Enhancer() = default;

void Enhancer::process(std::span<const float> input, std::span<float> output, const SpeechSink& on_speech) {
  impl_->process(input, output, on_speech);
}

void Enhancer::reset() { impl_->reset(); }

void Enhancer::set_max_attenuation_db(float decibels) { impl_->stages.set_max_attenuation_db(decibels); }

int Enhancer::latency_frames() const { return impl_->stages.delay_frames() + hop_frames(); }

int Enhancer::hop_frames() const { return impl_->stages.hop_frames(); }

}  // namespace earshot::enhance
