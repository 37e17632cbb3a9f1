#include "earshot/diarize/diarizer.hpp"

#include <algorithm>
#include <numeric>

#include "core/check.hpp"
#include "core/denormals.hpp"
#include "diarize/observer.hpp"
#include "diarize/peaks.hpp"
#include "diarize/roster.hpp"
#include "diarize/seat_finder.hpp"

namespace earshot::diarize {
namespace {

/// Of eq. 14. The seats are a close start, and more iterations gain nothing.
constexpr int kBatchIterations = 2;

/// Frames spread evenly over a recording of any length. The direction probabilities are learned from these.
class FrameSample {
 public:
  void add(const Features& features) {
    if (seen_++ % stride_ != 0) return;
    frames_.push_back(features);
    if (frames_.size() < kMaxFrames) return;
    for (std::size_t i = 1; i < kMaxFrames / 2; ++i) frames_[i].swap(frames_[2 * i]);
    frames_.resize(kMaxFrames / 2);
    stride_ *= 2;
  }

  [[nodiscard]] const std::vector<Features>& frames() const { return frames_; }

 private:
  static constexpr std::size_t kMaxFrames = 1600;

  std::vector<Features> frames_;
  std::int64_t seen_ = 0;
  std::int64_t stride_ = 1;
};

/// Gives `MaskSink` its frames, which needs a dictionary for every bin.
class MaskWriter {
 public:
  MaskWriter(AudioFormat format, const MicrophoneArray& array)
      : shape_(stft_for(format.sample_rate_hz)), observer_(format, array, all_bins(shape_)) {}

  void write(Spectrum spectrum, const Cmm& model, const MaskSink& sink) {
    const Eigen::MatrixXf masks = model.masks(observer_.likelihoods(spectrum));
    sink({shape_, as_span(masks)});
  }

 private:
  static std::vector<int> all_bins(StftShape shape) {
    std::vector<int> bins(shape.bins());
    std::iota(bins.begin(), bins.end(), 0);
    return bins;
  }

  StftShape shape_;
  Observer observer_;
};

class BatchDiarizer {
 public:
  BatchDiarizer(AudioSource& recording, const MicrophoneArray& array, const Options& options,
                const Progress& progress)
      : recording_(recording),
        format_(recording.format().checked()),
        array_(array),
        options_(options.checked()),
        progress_(progress),
        directions_(array),
        observer_(format_, array, informative_bins(format_.sample_rate_hz)),
        model_(directions_),
        peaks_(directions_) {}

  /// The first pass: where people sit, and the model's direction probabilities.
  void learn() {
    SeatFinder finder(directions_,
                      static_cast<double>(stft_for(format_.sample_rate_hz).hop) / format_.sample_rate_hz);
    FrameSample sample;
    read_frames(0, [&](Spectrum spectrum) {
      const Features& features = observer_.features(spectrum);
      sample.add(features);
      if (options_.seats_deg.empty()) finder.add(lambda_(observer_.likelihoods(features)));
    });
    for (const double seat_deg :
         options_.seats_deg.empty() ? finder.seats_deg(options_.speakers) : options_.seats_deg) {
      model_.add_speaker(seat_deg);
      peaks_.add_speaker(seat_deg);
    }
    for (int iteration = 0; iteration < kBatchIterations && uses_cmm(); ++iteration) {
      for (const Features& features : sample.frames()) {
        const Likelihoods& likelihoods = observer_.likelihoods(features);
        model_.presence(likelihoods);
        model_.accumulate(likelihoods);
      }
      model_.maximise();
    }
  }

  /// The second pass: each frame's presence probabilities, and the turns.
  Diarization label(const MaskSink& on_masks) {
    std::optional<MaskWriter> masks;
    if (on_masks) masks.emplace(format_, array_);
    Roster roster(format_.sample_rate_hz, options_.seats_deg.size());
    Timeline turns;
    const std::int64_t frames = read_frames(0.5, [&](Spectrum spectrum) {
      const Likelihoods& likelihoods = observer_.likelihoods(spectrum);
      roster.push(uses_cmm() ? model_.presence(likelihoods) : peaks_.presence(lambda_(likelihoods)), turns);
      if (masks) masks->write(spectrum, model_, on_masks);
    });
    roster.finish(frames, turns);
    std::ranges::stable_sort(turns, {}, &Turn::start_s);
    return {std::move(turns), roster.speakers(uses_cmm() ? model_.azimuths_deg() : peaks_.azimuths_deg())};
  }

 private:
  [[nodiscard]] bool uses_cmm() const { return options_.method == Method::kCmm; }

  /// Reads the whole recording, as the half of the work that starts at `done`. Returns its length.
  std::int64_t read_frames(double done, const std::function<void(Spectrum)>& on_frame) {
    recording_.rewind();
    StftAnalyzer analyzer(stft_for(format_.sample_rate_hz), format_.channels);
    const std::int64_t frames = drain(
        recording_, [&](std::span<const float> block) { analyzer.push(block, on_frame); },
        [&](double share) { return !progress_ || progress_(done + share / 2); });
    analyzer.finish(on_frame);
    return frames;
  }

  AudioSource& recording_;
  AudioFormat format_;
  const MicrophoneArray& array_;
  Options options_;
  const Progress& progress_;
  Directions directions_;
  Observer observer_;
  DirectionEstimator lambda_;
  Cmm model_;
  PeakPicker peaks_;
};

}  // namespace

Diarization diarize(AudioSource& recording, const MicrophoneArray& array, const Options& options,
                    const Progress& progress, const MaskSink& on_masks) {
  if (on_masks && options.method != Method::kCmm) fail("only the CMM method gives masks");
  const FlushDenormals flush;
  BatchDiarizer diarizer(recording, array, options, progress);
  diarizer.learn();
  return diarizer.label(on_masks);
}

Diarization diarize(const Audio& recording, const MicrophoneArray& array, const Options& options) {
  MemorySource source(recording);
  return diarize(source, array, options);
}

}  // namespace earshot::diarize
