#include "earshot/diarize/beamformer.hpp"

#include <bit>
#include <map>

#include "core/dsp/trimmed_sink.hpp"
#include "core/parallel/denormals.hpp"
#include "core/parallel/lazy.hpp"
#include "core/parallel/stages.hpp"
#include "diarize/beamform/speaker_activity.hpp"
#include "diarize/beamform/wiener_filter.hpp"
#include "diarize/features/bin_analyzer.hpp"
#include "diarize/features/live_channels.hpp"

namespace earshot::diarize {
namespace {

/// Long frames hold most of a room's response.
constexpr double kFrameMs = 256;
constexpr double kHighestHz = 8000;
/// These frames are large, and each is much work.
constexpr int kLongFramesTogether = 4;
/// Frames of overlap serve a speaker who never talks alone.
constexpr float kOverlapWeight = 0.003F;
constexpr std::size_t kMaxFilterBytes = std::size_t{64} << 20U;

class Beamformer {
 public:
  Beamformer(AudioFormat format, const Timeline& timeline, const std::vector<int>& channels, int threads)
      : rate_hz_(format.sample_rate_hz),
        threads_(threads),
        shape_(StftShape::near(rate_hz_, kFrameMs, kFrameMs / 3)),
        analyzer_(shape_, format.channels, channels, Bins::all(shape_)),
        activity_(timeline),
        microphones_(std::ssize(channels)),
        noise_(std::min<Eigen::Index>(shape_.bins(), std::lround(kHighestHz * shape_.size / rate_hz_)),
               microphones_),
        speakers_(activity_.speakers(), noise_) {}

  /// The first pass.
  std::int64_t learn(AudioSource& recording, const Progress& progress) {
    return read_frames(recording, {shape_, kLongFramesTogether}, threads_, progress,
                       [&](const Frames& frames) -> HandOn {
                         return [this, first = frames.first, observed = analyzer_(frames)] {
                           for (std::int64_t index = first; const Features& frame : observed)
                             add(frame, heard_in(index++));
                         };
                       });
  }

  /// The second pass.
  void separate(AudioSource& recording, std::int64_t length, const TrackSink& sink,
                const Progress& progress) {
    const auto tracks = static_cast<int>(speakers_.size());
    const auto deinterleave = [&](std::span<const float> block) {
      const Eigen::Map<const Matrix> columns(block.data(), std::ssize(block) / tracks, tracks);
      Eigen::VectorXf track;
      for (int speaker = 0; speaker < tracks; ++speaker) sink(speaker, as_span(track = columns.col(speaker)));
    };
    TrimmedSink aligned(deinterleave, std::int64_t{shape_.delay()} * tracks);
    aligned.end_at(length * tracks);
    StftSynthesizer synthesizer(shape_, tracks);
    read_frames(
        recording, {shape_, kLongFramesTogether}, threads_, progress, [&](const Frames& frames) -> HandOn {
          std::vector<Eigen::ArrayXXcf> split;
          for (const Features& frame : analyzer_(frames))
            split.push_back(spectra_of(frame, heard_in(frames.first + std::ssize(split))));
          return [&, first = frames.first, split = std::move(split)] {
            for (std::int64_t index = first; const Eigen::ArrayXXcf& spectra : split) {
              Matrix hop =
                  Eigen::Map<const Matrix>(synthesizer.push(as_span(spectra)).data(), shape_.hop, tracks);
              activity_.gate(hop, seconds(index++ * shape_.hop - shape_.delay()), rate_hz_);
              aligned(as_span(hop));
            }
          };
        });
  }

 private:
  using SharedFilter = std::shared_ptr<const Lazy<WienerFilter>>;

  [[nodiscard]] double seconds(std::int64_t samples) const { return static_cast<double>(samples) / rate_hz_; }

  [[nodiscard]] Speakers heard_in(std::int64_t frame) const {
    return activity_.at(seconds((frame + 1) * shape_.hop - shape_.size / 2));
  }

  void add(const Features& frame, Speakers heard) {
    if (heard == 0) noise_.add(frame, 1);
    for (std::size_t speaker = 0; speaker < speakers_.size(); ++speaker) {
      if (has(heard, speaker)) speakers_[speaker].add(frame, std::has_single_bit(heard) ? 1 : kOverlapWeight);
    }
  }

  /// A column for each speaker. Bins above `kHighestHz` get the gain of the octave below.
  Eigen::ArrayXXcf spectra_of(const Features& frame, Speakers heard) {
    Eigen::ArrayXcf reference(frame.cols());
    reference.real() = frame.row(0);
    reference.imag() = frame.row(microphones_);
    const Eigen::Index bins = noise_.bins();
    const float octave_power = reference.head(bins).tail(bins / 2).abs2().sum() + 1e-20F;
    Eigen::ArrayXXcf spectra = Eigen::ArrayXXcf::Zero(frame.cols(), std::ssize(speakers_));
    for (Eigen::Index speaker = 0; speaker < spectra.cols(); ++speaker) {
      if (!has(heard, speaker)) continue;
      const Eigen::ArrayXcf filtered = (*filter_for(speaker, heard))->apply(frame);
      spectra.col(speaker) << filtered,
          reference.tail(frame.cols() - bins) *
              std::min(filtered.tail(bins / 2).abs2().sum() / octave_power, 1.F);
    }
    return spectra;
  }

  SharedFilter filter_for(std::size_t speaker, Speakers heard) {
    const std::scoped_lock lock(filters_mutex_);
    if (const auto known = filters_.find({speaker, heard}); known != filters_.end()) return known->second;
    const std::size_t bytes = noise_.bins() * microphones_ * (microphones_ + 3) * sizeof(std::complex<float>);
    if (filters_.size() * bytes > kMaxFilterBytes)
      std::erase_if(filters_, [&](const auto& entry) { return entry.first.second != heard; });
    std::vector<const Covariance*> others;
    for (std::size_t other = 0; other < speakers_.size(); ++other) {
      if (other != speaker && has(heard, other)) others.push_back(&speakers_[other]);
    }
    return filters_[{speaker, heard}] = std::make_shared<const Lazy<WienerFilter>>(
               [this, speaker, others] { return WienerFilter(speakers_[speaker], others, noise_); });
  }

  int rate_hz_;
  int threads_;
  StftShape shape_;
  BinAnalyzer analyzer_;
  SpeakerActivity activity_;
  Eigen::Index microphones_;
  Covariance noise_;
  std::vector<Covariance> speakers_;
  std::mutex filters_mutex_;
  std::map<std::pair<std::size_t, Speakers>, SharedFilter> filters_;
};

}  // namespace

void beamform(AudioSource& recording, const Timeline& timeline, const TrackSink& sink,
              const BeamformerOptions& options, const Progress& progress) {
  if (timeline.empty()) return;
  const FlushDenormals flush;
  Beamformer beamformer(recording.format().checked(), timeline, live_channels(recording, options.channels),
                        options.threads);
  const std::int64_t length = beamformer.learn(recording, stage(progress, 0, 0.2));
  beamformer.separate(recording, length, sink, stage(progress, 0.2, 1));
}

}  // namespace earshot::diarize
