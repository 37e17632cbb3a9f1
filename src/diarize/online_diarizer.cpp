#include "core/check.hpp"
#include "core/denormals.hpp"
#include "diarize/observer.hpp"
#include "diarize/roster.hpp"
#include "diarize/sources.hpp"
#include "earshot/diarize/diarizer.hpp"

namespace earshot::diarize {

class OnlineDiarizer::Impl {
 public:
  Impl(AudioFormat format, const Dictionary::Impl& dictionary, const Options& options)
      : channels_(format.channels),
        hop_s_(hop_s_for(format.sample_rate_hz)),
        analyzer_(stft_for(format.sample_rate_hz), format.channels),
        observer_(format, dictionary, informative_bins(format.sample_rate_hz)),
        sources_(dictionary, options, hop_s_),
        roster_(format.sample_rate_hz, sources_.first_names(), options.ring_out_s) {}

  Timeline push(std::span<const float> interleaved) {
    check_samples(interleaved);
    const FlushDenormals flush;
    Timeline turns;
    analyzer_.push(interleaved, [&](Spectrum spectrum) { process(spectrum, turns); });
    frames_ += std::ssize(interleaved) / channels_;
    return turns;
  }

  Timeline finish() {
    Timeline turns;
    analyzer_.finish([&](Spectrum spectrum) { process(spectrum, turns); });
    roster_.finish(frames_, turns);
    return turns;
  }

  [[nodiscard]] std::vector<Speaker> speakers() const { return roster_.speakers(sources_.azimuths_deg()); }

 private:
  /// A source's directions are those of its last seconds of speech.
  static constexpr double kMemoryS = 3;

  void process(Spectrum spectrum, Timeline& turns) {
    const Likelihoods& likelihoods = observer_.likelihoods(spectrum);
    sources_.watch(observer_.power(), [&]() -> const Likelihoods& { return likelihoods; });
    sources_.seat_newcomer();
    roster_.push(sources_.presence(likelihoods), turns);
    if (Cmm* cmm = sources_.cmm()) cmm->adapt(likelihoods, static_cast<float>(hop_s_ / kMemoryS));
  }

  int channels_;
  double hop_s_;
  std::int64_t frames_ = 0;
  StftAnalyzer analyzer_;
  Observer observer_;
  Sources sources_;
  Roster roster_;
};

OnlineDiarizer::OnlineDiarizer(AudioFormat format, const Dictionary& dictionary, const Options& options)
    : impl_(std::make_unique<Impl>(format.checked(), dictionary.impl(), options)) {}
OnlineDiarizer::OnlineDiarizer(OnlineDiarizer&&) noexcept = default;
OnlineDiarizer& OnlineDiarizer::operator=(OnlineDiarizer&&) noexcept = default;
OnlineDiarizer::~OnlineDiarizer() = default;

Timeline OnlineDiarizer::push(std::span<const float> interleaved) { return impl_->push(interleaved); }

Timeline OnlineDiarizer::finish() { return impl_->finish(); }

std::vector<Speaker> OnlineDiarizer::speakers() const { return impl_->speakers(); }

}  // namespace earshot::diarize
