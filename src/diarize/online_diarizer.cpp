#include "core/check.hpp"
#include "core/denormals.hpp"
#include "diarize/observer.hpp"
#include "diarize/peaks.hpp"
#include "diarize/roster.hpp"
#include "diarize/seat_finder.hpp"
#include "earshot/diarize/diarizer.hpp"

namespace earshot::diarize {

class OnlineDiarizer::Impl {
 public:
  Impl(AudioFormat format, const MicrophoneArray& array, const Options& options)
      : channels_(format.channels),
        uses_cmm_(options.method == Method::kCmm),
        max_speakers_(options.seats_deg.empty() ? options.speakers.value_or(kMaxSpeakers)
                                                : options.seats_deg.size()),
        hop_s_(static_cast<double>(stft_for(format.sample_rate_hz).hop) / format.sample_rate_hz),
        analyzer_(stft_for(format.sample_rate_hz), format.channels),
        observer_(format, array, informative_bins(format.sample_rate_hz)),
        finder_(Directions(array), hop_s_),
        model_(Directions(array)),
        peaks_(Directions(array)),
        roster_(format.sample_rate_hz, options.seats_deg.size()) {
    for (const double seat_deg : options.seats_deg) add_speaker(seat_deg);
  }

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

  [[nodiscard]] std::vector<Speaker> speakers() const {
    return roster_.speakers(uses_cmm_ ? model_.azimuths_deg() : peaks_.azimuths_deg());
  }

 private:
  /// A source's directions are those of its last seconds of speech.
  static constexpr double kMemoryS = 3;

  void add_speaker(double seat_deg) {
    model_.add_speaker(seat_deg);
    peaks_.add_speaker(seat_deg);
  }

  void process(Spectrum spectrum, Timeline& turns) {
    const Likelihoods& likelihoods = observer_.likelihoods(spectrum);
    const bool has_room = peaks_.azimuths_deg().size() < max_speakers_;
    if (has_room || !uses_cmm_) lambda_ = estimate_lambda_(likelihoods);
    if (has_room) {
      finder_.add(lambda_);
      if (const auto seat_deg = finder_.newcomer_deg(peaks_.azimuths_deg())) add_speaker(*seat_deg);
    }
    roster_.push(uses_cmm_ ? model_.presence(likelihoods) : peaks_.presence(lambda_), turns);
    if (uses_cmm_) model_.adapt(likelihoods, static_cast<float>(hop_s_ / kMemoryS));
  }

  int channels_;
  bool uses_cmm_;
  std::size_t max_speakers_;
  double hop_s_;
  std::int64_t frames_ = 0;
  StftAnalyzer analyzer_;
  Observer observer_;
  DirectionEstimator estimate_lambda_;
  Directions::ByAzimuth lambda_;
  SeatFinder finder_;
  Cmm model_;
  PeakPicker peaks_;
  Roster roster_;
};

OnlineDiarizer::OnlineDiarizer(AudioFormat format, const MicrophoneArray& array, const Options& options)
    : impl_(std::make_unique<Impl>(format.checked(), array, options.checked())) {}
OnlineDiarizer::OnlineDiarizer(OnlineDiarizer&&) noexcept = default;
OnlineDiarizer& OnlineDiarizer::operator=(OnlineDiarizer&&) noexcept = default;
OnlineDiarizer::~OnlineDiarizer() = default;

Timeline OnlineDiarizer::push(std::span<const float> interleaved) { return impl_->push(interleaved); }

Timeline OnlineDiarizer::finish() { return impl_->finish(); }

std::vector<Speaker> OnlineDiarizer::speakers() const { return impl_->speakers(); }

}  // namespace earshot::diarize
