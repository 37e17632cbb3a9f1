#include "speaker/detection/segmentation.hpp"

#include "core/io/mono_source.hpp"
#include "speaker/detection/fast_detector.hpp"
#include "speaker/detection/sliding_window.hpp"

namespace earshot::speaker {
namespace {

using Eigen::Index;

/// The two detectors err in different places, so the fast one has this share in each frame's probabilities.
constexpr float kFastShare = 0.4F;
/// The segmentation model takes some music for speech, and the fast detector, which was trained on music,
/// next to none. A run of speech needs this mean probability from it.
constexpr float kLeastFastSpeech = 0.2F;
constexpr float kChangeScore = 0.3F;

using Probabilities = Eigen::RowVector3f;

/// The fast detector's, for each frame of a clip's middle.
std::vector<Probabilities> fast_probabilities(const Clip& clip) {
  const Matrix by_step = speaker_count_probabilities(spectral_features(band_powers(clip.samples)));
  std::vector<Probabilities> by_frame;
  for (std::size_t start = clip.lead; start < clip.lead + clip.kept; start += kFrameSamples) {
    const double middle_s = static_cast<double>(start) / kRateHz + kFrameS / 2;
    by_frame.emplace_back(by_step.row(std::min(step_at(middle_s - kStepS / 2), by_step.rows() - 1)));
  }
  return by_frame;
}

void run_fast_detector(AudioSource& mono, int threads, const Progress& progress, Segmentation& found) {
  constexpr std::size_t kWholeStepsAndFrames = 5UL * kStepSamples;
  static_assert(kWholeStepsAndFrames % kFrameSamples == 0);
  const std::size_t margin = ((kFeatureReachSteps + fast_detector_reach()) / 5 + 1) * kWholeStepsAndFrames;
  for_each_clip(mono, {margin, 10 * margin, margin}, threads, progress, [&](const Clip& clip) -> HandOn {
    return [&found, frames = fast_probabilities(clip)] {
      std::ranges::transform(frames, std::back_inserter(found.speaker_counts), speaker_count_of);
    };
  });
}

void run_both_detectors(AudioSource& mono, const PyanNet& network, int threads, const Progress& progress,
                        Segmentation& found) {
  std::vector<Probabilities> fast;
  std::vector<Votes> votes;
  for_each_clip(mono, kSlidingLayout, threads, progress, [&](const Clip& clip) -> HandOn {
    return [&, windows = slide_over(clip, network), frames = fast_probabilities(clip)] {
      fast.insert(fast.end(), frames.begin(), frames.end());
      for (const WindowVotes& window : windows) {
        votes.resize(window.speakers.frames.end);
        for (Index frame = window.speakers.frames.first; const Votes& vote : window.votes)
          votes[frame++] += vote;
        found.local.push_back(window.speakers);
      }
    };
  });
  for (std::size_t frame = 0; frame < votes.size(); ++frame)
    found.speaker_counts.push_back(
        speaker_count_of((1 - kFastShare) / votes[frame].weight * votes[frame].count_probabilities +
                         kFastShare * fast[frame]));
  for (const Frames& run : runs_of(found, 1)) {
    float speech = 0;
    for (Index frame = run.first; frame < run.end; ++frame) speech += 1 - fast[frame][0];
    if (speech < kLeastFastSpeech * static_cast<float>(run.count()))
      std::fill_n(found.speaker_counts.begin() + run.first, run.count(), 0);
  }
  for (const Frames& run : runs_of(std::ssize(votes), [&](Index frame) {
         return votes[frame].change > kChangeScore * votes[frame].weight;
       }))
    found.changes.push_back((run.first + run.end) / 2);
}

}  // namespace

Segmentation segment(AudioSource& recording, const DetectionOptions& options, const Progress& progress) {
  Segmentation found;
  MonoSource mono(recording, kRateHz, [&](std::int64_t frames) {
    found.seconds = static_cast<double>(frames) / recording.format().sample_rate_hz;
  });
  mono.rewind();
  const int threads = std::min(options.threads, kMaxThreads);
  if (const PyanNet* network = options.fast ? nullptr : built_in_pyannet()) {
    run_both_detectors(mono, *network, threads, progress, found);
  } else {
    run_fast_detector(mono, threads, progress, found);
  }
  return found;
}

Activity detect_speech(AudioSource& recording, const DetectionOptions& options, const Progress& progress) {
  const Segmentation found = segment(recording, options, progress);
  Activity activity;
  for (const Frames& run : runs_of(found, 1)) activity.speech.push_back(interval_of(run, found));
  for (const Frames& run : runs_of(found, 2)) activity.overlap.push_back(interval_of(run, found));
  return activity;
}

}  // namespace earshot::speaker
