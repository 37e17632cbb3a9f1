#include "speaker/detection/segmentation.hpp"

#include <numbers>

#include "core/io/mono_source.hpp"
#include "core/parallel/clips.hpp"
#include "speaker/detection/pyannet.hpp"
#include "speaker/detection/talkers.hpp"

namespace earshot::speaker {
namespace {

using Eigen::Index;

/// The segmentation model was trained on 10 s. Each frame is in two windows, and six run side by side.
constexpr Index kWindowSamples = 10L * kRateHz;
constexpr Index kHopSamples = kWindowSamples / 2;
constexpr Index kClipSamples = 6 * kHopSamples;

/// A change of speaker shows between the local speakers this many frames before and after it.
constexpr Index kChangeReach = 5;
constexpr float kChangeScore = 0.3F;

/// For each frame, sums over its windows: of their weights, and weighted, of what they say.
struct Votes {
  float weight = 0;
  float silence = 0;
  float overlap = 0;
  float change = 0;
};

struct WindowResult {
  LocalSpeakers speakers;
  std::vector<Votes> votes;
};

WindowResult on_frames(const Matrix& powerset, Index first_sample, Index samples) {
  const Frames frames{first_sample / kFrameSamples,
                      (first_sample + samples + kFrameSamples - 1) / kFrameSamples};
  WindowResult result{{frames, {frames.count(), LocalSpeakers::kCount}}};
  auto& activity = result.speakers.activity;
  for (Index frame = frames.first; frame < frames.end; ++frame) {
    const Index middle = frame * kFrameSamples + kFrameSamples / 2 - first_sample;
    const Index nearest =
        (middle - PyanNet::kFrameSamples / 2 + PyanNet::kHopSamples / 2) / PyanNet::kHopSamples;
    const auto chances = powerset.row(std::clamp<Index>(nearest, 0, powerset.rows() - 1));
    activity.row(frame - frames.first) << chances[1] + chances[4] + chances[5],
        chances[2] + chances[4] + chances[6], chances[3] + chances[5] + chances[6];
    const float weight = result.speakers.weight(frame);
    result.votes.push_back({weight, weight * chances[0], weight * chances.tail<3>().sum()});
  }
  for (Index row = kChangeReach; row + kChangeReach < frames.count(); ++row) {
    result.votes[row].change =
        result.votes[row].weight *
        (1 -
         activity.row(row - kChangeReach).normalized().dot(activity.row(row + kChangeReach).normalized()));
  }
  return result;
}

/// The windows that start in a clip's middle. The recording's last one is moved back, to end with it.
std::vector<WindowResult> windows_of(const Clip& clip, const PyanNet& network) {
  const Index size = std::ssize(clip.samples);
  const Index length = std::min(kWindowSamples, size);
  std::vector<std::span<const float>> windows;
  for (auto start = static_cast<Index>(clip.lead); start < static_cast<Index>(clip.lead + clip.kept);
       start += kHopSamples) {
    const bool is_covered = clip.start + start > 0 && start - kHopSamples + kWindowSamples >= size;
    if (!is_covered) windows.push_back(clip.samples.subspan(std::min(start, size - length), length));
  }
  std::vector<WindowResult> results;
  if (windows.empty() || length < PyanNet::kFrameSamples) return results;
  for (const Matrix& powerset : network(windows))
    results.push_back(
        on_frames(powerset, clip.start + (windows[results.size()].data() - clip.samples.data()), length));
  return results;
}

void run_pyannet(AudioSource& mono, const PyanNet& network, int threads, const Progress& progress,
                 Segmentation& found) {
  std::vector<Votes> votes;
  for_each_clip(mono, {kHopSamples, kClipSamples, kHopSamples}, threads, progress,
                [&](const Clip& clip) -> HandOn {
                  return [&, windows = windows_of(clip, network)] {
                    for (const WindowResult& window : windows) {
                      votes.resize(window.speakers.frames.end);
                      for (Index frame = window.speakers.frames.first; const Votes& vote : window.votes) {
                        Votes& sum = votes[frame++];
                        sum = {sum.weight + vote.weight, sum.silence + vote.silence,
                               sum.overlap + vote.overlap, sum.change + vote.change};
                      }
                      found.local.push_back(window.speakers);
                    }
                  };
                });
  for (const Votes& sum : votes)
    found.talkers.push_back(2 * sum.silence > sum.weight ? 0 : 2 * sum.overlap > sum.weight ? 2 : 1);
  for (const Frames& run : runs_of(std::ssize(votes), [&](Index frame) {
         return votes[frame].change > kChangeScore * votes[frame].weight;
       }))
    found.changes.push_back((run.first + run.end) / 2);
}

void run_fast_network(AudioSource& mono, int threads, const Progress& progress, Segmentation& found) {
  constexpr std::size_t kWholeStepsAndFrames = 5UL * kStepSamples;
  static_assert(kWholeStepsAndFrames % kFrameSamples == 0);
  const std::size_t margin = ((kFeatureReachSteps + talkers_reach()) / 5 + 1) * kWholeStepsAndFrames;
  for_each_clip(mono, {margin, 10 * margin, margin}, threads, progress, [&](const Clip& clip) -> HandOn {
    const std::vector<std::uint8_t> by_step = count_talkers(spectral_features(band_powers(clip.samples)));
    std::vector<std::uint8_t> by_frame;
    for (std::size_t start = clip.lead; start < clip.lead + clip.kept; start += kFrameSamples) {
      const double middle_s = static_cast<double>(start) / kRateHz + kFrameS / 2;
      by_frame.push_back(by_step[std::min(step_at(middle_s - kStepS / 2), std::ssize(by_step) - 1)]);
    }
    return
        [&found, by_frame] { found.talkers.insert(found.talkers.end(), by_frame.begin(), by_frame.end()); };
  });
}

}  // namespace

float LocalSpeakers::weight(Index frame) const {
  const float place = (static_cast<float>(frame - frames.first) + 0.5F) / static_cast<float>(frames.count());
  return 0.1F + std::sin(std::numbers::pi_v<float> * place);
}

Segmentation segment(AudioSource& recording, const DetectionOptions& options, const Progress& progress) {
  Segmentation found;
  MonoSource mono(recording, kRateHz, [&](std::int64_t frames) {
    found.seconds = static_cast<double>(frames) / recording.format().sample_rate_hz;
  });
  mono.rewind();
  const int threads = std::min(options.threads, kMaxThreads);
  if (const PyanNet* network = options.fast ? nullptr : built_in_pyannet()) {
    run_pyannet(mono, *network, threads, progress, found);
  } else {
    run_fast_network(mono, threads, progress, found);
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
