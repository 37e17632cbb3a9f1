#include "speaker/detection/sliding_window.hpp"

#include <numbers>

namespace earshot::speaker {
namespace {

using Eigen::Index;

constexpr Index kHopSamples = kSlideSamples;
constexpr Index kWindowSamples = 2 * kHopSamples;
/// A change of speaker shows between the frames this far before and after it.
constexpr Index kChangeReach = 5;

WindowVotes on_frames(const Matrix& powerset, Index first_sample, Index samples) {
  const Frames frames{first_sample / kFrameSamples,
                      (first_sample + samples + kFrameSamples - 1) / kFrameSamples};
  WindowVotes result{{frames, {frames.count(), LocalSpeakers::kCount}}};
  auto& activity = result.speakers.activity;
  for (Index frame = frames.first; frame < frames.end; ++frame) {
    const Index middle = frame * kFrameSamples + kFrameSamples / 2 - first_sample;
    const Index nearest =
        (middle - PyanNet::kFrameSamples / 2 + PyanNet::kHopSamples / 2) / PyanNet::kHopSamples;
    const auto chances = powerset.row(std::clamp<Index>(nearest, 0, powerset.rows() - 1));
    activity.row(frame - frames.first) << chances[1] + chances[4] + chances[5],
        chances[2] + chances[4] + chances[6], chances[3] + chances[5] + chances[6];
    const float weight = result.speakers.weight(frame);
    result.votes.push_back({weight, weight * Eigen::RowVector3f(chances[0], chances.segment<3>(1).sum(),
                                                                chances.tail<3>().sum())});
  }
  for (Index row = kChangeReach; row + kChangeReach < frames.count(); ++row) {
    result.votes[row].change =
        result.votes[row].weight *
        (1 -
         activity.row(row - kChangeReach).normalized().dot(activity.row(row + kChangeReach).normalized()));
  }
  return result;
}

}  // namespace

float LocalSpeakers::weight(Index frame) const {
  const float place = (static_cast<float>(frame - frames.first) + 0.5F) / static_cast<float>(frames.count());
  return 0.1F + std::sin(std::numbers::pi_v<float> * place);
}

std::vector<WindowVotes> slide_over(const Clip& clip, const PyanNet& network) {
  const Index size = std::ssize(clip.samples);
  const Index length = std::min(kWindowSamples, size);
  std::vector<std::span<const float>> windows;
  for (auto start = static_cast<Index>(clip.lead); start < static_cast<Index>(clip.lead + clip.kept);
       start += kHopSamples) {
    const bool is_covered = clip.start + start > 0 && start - kHopSamples + kWindowSamples >= size;
    if (!is_covered) windows.push_back(clip.samples.subspan(std::min(start, size - length), length));
  }
  std::vector<WindowVotes> results;
  if (windows.empty() || length < PyanNet::kFrameSamples) return results;
  for (const Matrix& powerset : network(windows))
    results.push_back(
        on_frames(powerset, clip.start + (windows[results.size()].data() - clip.samples.data()), length));
  return results;
}

}  // namespace earshot::speaker
