#include "core/check.hpp"
#include "core/dsp/channels.hpp"
#include "core/parallel/denormals.hpp"
#include "diarize/cmm/sources.hpp"
#include "diarize/cmm/turn_tracker.hpp"
#include "diarize/dictionary/geometry_fit.hpp"
#include "diarize/features/observation_model.hpp"
#include "diarize/noise/noise_whitener.hpp"
#include "earshot/diarize/diarizer.hpp"

namespace earshot::diarize {

class OnlineDiarizer::Impl {
 public:
  Impl(AudioFormat format, const Dictionary& dictionary, const Options& options)
      : dictionary_(dictionary),
        shape_(stft_for(format.sample_rate_hz)),
        channels_(format.channels),
        hop_s_(hop_s_for(format.sample_rate_hz)),
        observation_model_(ObservationModel::shared(format, dictionary.impl())),
        noise_(observation_model_->microphones(), observation_model_->bins(), hop_s_),
        whitener_(observation_model_->microphones(), observation_model_->bins(),
                  observation_model_->tolerance()),
        sources_(dictionary.impl(), options, hop_s_),
        turn_tracker_(format.sample_rate_hz, sources_.first_names(), options.ring_out_s),
        waiting_(shape_.delay() * channels_) {}

  Timeline push(std::span<const float> interleaved) {
    const std::size_t frames = whole_frames(interleaved, channels_);
    check_samples(interleaved);
    frames_ += static_cast<std::int64_t>(frames);
    return take(interleaved);
  }

  Timeline finish() {
    Timeline turns = take(std::vector<float>((shape_.size - 1) * channels_));
    turn_tracker_.finish(frames_, turns);
    return turns;
  }

  [[nodiscard]] std::vector<Speaker> speakers() const {
    return turn_tracker_.speakers(sources_.azimuths_deg());
  }
  [[nodiscard]] bool fits_geometry() const { return fit_.fits(); }

 private:
  /// A source's directions are those of its last seconds of speech.
  static constexpr double kMemoryS = 3;
  /// In frames: the noise changes little in an eighth of a second.
  static constexpr int kFollowEvery = 4;

  Timeline take(std::span<const float> samples) {
    const FlushDenormals flush;
    Timeline turns;
    while (!samples.empty()) {
      const std::size_t count = std::min(samples.size(), shape_.size * channels_ - waiting_.size());
      append_to(waiting_)(samples.first(count));
      samples = samples.subspan(count);
      if (waiting_.size() < shape_.size * channels_) break;
      process(observation_model_->observe({waiting_, shape_, channels_}).front(), turns);
      waiting_.erase(waiting_.begin(),
                     waiting_.begin() + static_cast<std::ptrdiff_t>(shape_.hop * channels_));
    }
    return turns;
  }

  void process(Observation& frame, Timeline& turns) {
    noise_.add(frame);
    if (observed_ < kFollowEvery || observed_ % kFollowEvery == 0) whitener_.follow(noise_);
    whitener_.apply(frame);
    const Likelihoods likelihoods = observation_model_->likelihoods(frame.features);
    if (observed_++ % GeometryFit::kStride == 0 && dictionary_.array()) fit_.add(frame, likelihoods);
    if (sources_.looks_for_seats())
      sources_.watch(frame_directions(likelihoods, dictionary_.impl().directions.value()));
    sources_.seat_newcomer();
    turn_tracker_.push(sources_.presence(likelihoods), turns);
    if (Cmm* cmm = sources_.cmm()) {
      cmm->keep_leader();
      cmm->adapt(likelihoods, static_cast<float>(hop_s_ / kMemoryS));
    }
  }

  Dictionary dictionary_;
  StftShape shape_;
  std::size_t channels_;
  double hop_s_;
  std::shared_ptr<const ObservationModel> observation_model_;
  NoiseTracker noise_;
  NoiseWhitener whitener_;
  GeometryFit fit_;
  Sources sources_;
  TurnTracker turn_tracker_;
  std::vector<float> waiting_;  ///< The start of the next frame.
  std::int64_t frames_ = 0;
  std::int64_t observed_ = 0;
};

OnlineDiarizer::OnlineDiarizer(AudioFormat format, const Dictionary& dictionary, const Options& options)
    : impl_(std::make_unique<Impl>(format.checked(), dictionary, options)) {}
OnlineDiarizer::OnlineDiarizer(OnlineDiarizer&&) noexcept = default;
OnlineDiarizer& OnlineDiarizer::operator=(OnlineDiarizer&&) noexcept = default;
OnlineDiarizer::~OnlineDiarizer() = default;

Timeline OnlineDiarizer::push(std::span<const float> interleaved) { return impl_->push(interleaved); }

Timeline OnlineDiarizer::finish() { return impl_->finish(); }

std::vector<Speaker> OnlineDiarizer::speakers() const { return impl_->speakers(); }

bool OnlineDiarizer::fits_geometry() const { return impl_->fits_geometry(); }

}  // namespace earshot::diarize
