#include "earshot/diarize/beamformer.hpp"

#include <bit>
#include <map>

#include "core/denormals.hpp"
#include "core/stages.hpp"
#include "core/trimmed_sink.hpp"
#include "diarize/frames.hpp"
#include "diarize/wiener_filter.hpp"

namespace earshot::diarize {
namespace {

/// Long frames hold most of a room's response.
constexpr double kFrameMs = 256;
constexpr double kHighestHz = 8000;
/// Frames of overlap serve a speaker who never talks alone.
constexpr float kOverlapWeight = 0.003F;
/// A turn's sound starts a little before it, and rings on after it.
constexpr double kLeadS = 0.1;
constexpr double kRingS = 0.17;
constexpr double kFadeS = 0.005;
constexpr std::size_t kMaxFilterBytes = std::size_t{64} << 20U;

/// A bit for each speaker.
using Speakers = std::uint64_t;

struct Stretch {
  double start_s;
  double end_s;
  Eigen::Index speaker;
};

class Beamformer {
 public:
  Beamformer(AudioFormat format, const Timeline& timeline, std::vector<int> channels)
      : format_(format),
        shape_(StftShape::near(format.sample_rate_hz, kFrameMs, kFrameMs / 3)),
        channels_(std::move(channels)),
        frame_(std::min<Eigen::Index>(shape_.bins(),
                                      std::lround(kHighestHz * shape_.size / format.sample_rate_hz)),
               channels_.size()),
        noise_(frame_.rows(), frame_.cols()) {
    const std::vector<std::string> names = checked_speakers(timeline);
    speakers_.assign(names.size(), noise_);
    for (const Turn& turn : timeline)
      turns_.push_back({turn.start_s, turn.end_s, std::ranges::find(names, turn.speaker) - names.begin()});
    std::ranges::stable_sort(turns_, {}, &Stretch::start_s);
  }

  /// The first pass.
  std::int64_t learn(AudioSource& recording, const Progress& progress) {
    std::int64_t index = 0;
    return read_frames(recording, shape_, progress, [&](Spectrum spectrum) {
      const Speakers heard = heard_in(index++);
      take(spectrum);
      if (heard == 0) noise_.add(frame_, 1);
      for (std::size_t speaker = 0; speaker < speakers_.size(); ++speaker) {
        if (has(heard, speaker))
          speakers_[speaker].add(frame_, std::has_single_bit(heard) ? 1 : kOverlapWeight);
      }
    });
  }

  /// The second pass.
  void separate(AudioSource& recording, std::int64_t frames, const AudioSink& sink,
                const Progress& progress) {
    const auto tracks = static_cast<int>(speakers_.size());
    TrimmedSink aligned(sink, std::int64_t{shape_.delay()} * tracks);
    aligned.end_at(frames * tracks);
    StftSynthesizer synthesizer(shape_, tracks);
    Eigen::ArrayXXcf spectra(shape_.bins(), tracks);
    std::int64_t index = 0;
    read_frames(recording, shape_, progress, [&](Spectrum spectrum) {
      const Speakers heard = heard_in(index);
      take(spectrum);
      spectra.setZero();
      for (int speaker = 0; speaker < tracks; ++speaker) {
        if (has(heard, speaker))
          spectra.col(speaker) = with_top_band(filter_for(speaker, heard).apply(frame_), spectrum);
      }
      Matrix hop = Eigen::Map<const Matrix>(synthesizer.push(as_span(spectra)).data(), shape_.hop, tracks);
      gate(hop, index++ * shape_.hop - shape_.delay());
      aligned(as_span(hop));
    });
  }

 private:
  static bool has(Speakers speakers, std::size_t speaker) { return (speakers >> speaker & 1U) != 0; }

  [[nodiscard]] double seconds(std::int64_t samples) const {
    return static_cast<double>(samples) / format_.sample_rate_hz;
  }

  /// Moves on to a frame, and returns who can be heard in it.
  Speakers heard_in(std::int64_t index) {
    const double middle_s = seconds((index + 1) * shape_.hop - shape_.size / 2);
    if (index == 0) {
      next_turn_ = 0;
      near_.clear();
    }
    std::erase_if(near_, [&](const Stretch& turn) { return turn.end_s < middle_s - 1; });
    while (next_turn_ < turns_.size() && turns_[next_turn_].start_s < middle_s + 1)
      near_.push_back(turns_[next_turn_++]);
    Speakers heard = 0;
    for (const Stretch& turn : near_) {
      if (middle_s > turn.start_s - kLeadS && middle_s < turn.end_s + kRingS)
        heard |= Speakers{1} << turn.speaker;
    }
    return heard;
  }

  [[nodiscard]] Spectrum microphone(Spectrum spectrum, Eigen::Index index) const {
    return spectrum.subspan(static_cast<std::size_t>(channels_[index]) * shape_.bins(), shape_.bins());
  }

  void take(Spectrum spectrum) {
    for (Eigen::Index index = 0; index < frame_.cols(); ++index)
      frame_.col(index) = as_array(microphone(spectrum, index)).head(frame_.rows());
  }

  /// Bins above `kHighestHz` get the gain of the octave below.
  [[nodiscard]] Eigen::ArrayXcf with_top_band(const Eigen::ArrayXcf& filtered, Spectrum spectrum) const {
    const Eigen::Index octave = filtered.size() / 2;
    const float share =
        filtered.tail(octave).abs2().sum() / (frame_.col(0).tail(octave).abs2().sum() + 1e-20F);
    Eigen::ArrayXcf whole = as_array(microphone(spectrum, 0)) * std::min(share, 1.F);
    whole.head(filtered.size()) = filtered;
    return whole;
  }

  const WienerFilter& filter_for(std::size_t speaker, Speakers heard) {
    if (const auto known = filters_.find({speaker, heard}); known != filters_.end()) return known->second;
    const std::size_t bytes = frame_.size() * (frame_.cols() + 3) * sizeof(std::complex<float>);
    if (filters_.size() * bytes > kMaxFilterBytes)
      std::erase_if(filters_, [&](const auto& entry) { return entry.first.second != heard; });
    std::vector<const Covariance*> others;
    for (std::size_t other = 0; other < speakers_.size(); ++other) {
      if (other != speaker && has(heard, other)) others.push_back(&speakers_[other]);
    }
    return filters_.try_emplace({speaker, heard}, speakers_[speaker], others, noise_).first->second;
  }

  /// Silences each track outside its turns.
  void gate(Matrix& hop, std::int64_t first_sample) const {
    const Eigen::ArrayXf offsets_s =
        Eigen::ArrayXf::LinSpaced(hop.rows(), 0, static_cast<float>(seconds(hop.rows() - 1)));
    Eigen::ArrayXXf inside_s = Eigen::ArrayXXf::Zero(hop.rows(), hop.cols());
    for (const Stretch& turn : near_) {
      const auto start_s = static_cast<float>(turn.start_s - seconds(first_sample));
      const auto end_s = static_cast<float>(turn.end_s - seconds(first_sample));
      inside_s.col(turn.speaker) =
          inside_s.col(turn.speaker).max((offsets_s - start_s).min(end_s - offsets_s));
    }
    hop.array() *= (inside_s / kFadeS).min(1.F);
  }

  AudioFormat format_;
  StftShape shape_;
  std::vector<int> channels_;
  Vectors frame_;
  Covariance noise_;
  std::vector<Covariance> speakers_;
  std::vector<Stretch> turns_;
  std::size_t next_turn_ = 0;
  std::vector<Stretch> near_;  ///< The turns within 1 s of the current frame.
  std::map<std::pair<std::size_t, Speakers>, WienerFilter> filters_;
};

}  // namespace

void beamform(AudioSource& recording, const Timeline& timeline, const AudioSink& sink,
              std::vector<int> channels, const Progress& progress) {
  if (timeline.empty()) return;
  const FlushDenormals flush;
  Beamformer beamformer(recording.format().checked(), timeline,
                        live_channels(recording, std::move(channels)));
  const std::int64_t frames = beamformer.learn(recording, stage(progress, 0, 0.2));
  beamformer.separate(recording, frames, sink, stage(progress, 0.2, 1));
}

}  // namespace earshot::diarize
