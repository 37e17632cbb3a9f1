#include "extract/live.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel/clips.hpp"

namespace earshot::extract {
namespace {

constexpr std::size_t kHistoryS = 40;
constexpr std::size_t kHopS = 20;
constexpr std::size_t kLookaheadS = 10;
static_assert(kHopS + kLookaheadS == kLiveDelayS);

/// Two windows may disagree, so one fades into the next.
constexpr double kFadeS = 0.16;

}  // namespace

Presence extract_live(AudioSource& live, const AudioSink& sink, const Progress& progress,
                      const Extraction& extraction) {
  const auto rate_hz = static_cast<std::size_t>(live.format().checked().sample_rate_hz);
  const auto seconds = [&](std::size_t frames) {
    return static_cast<double>(frames) / static_cast<double>(rate_hz);
  };
  const auto fade = static_cast<std::size_t>(kFadeS * static_cast<double>(rate_hz));
  Presence all;
  std::vector<float> fading;
  const auto join = [&](const Clip& clip) {
    const Audio window{live.format(), {clip.samples.begin(), clip.samples.end()}};
    MemorySource source(window);
    std::vector<float> result;
    const Presence found = extraction(source, append_to(result));

    const std::span middle = std::span(result).subspan(clip.lead, clip.kept);
    for (std::size_t at = 0; at < std::min(fading.size(), middle.size()); ++at)
      middle[at] = std::lerp(fading[at], middle[at], static_cast<float>(at) / static_cast<float>(fade));
    fading.assign(middle.end(), middle.end() + static_cast<std::ptrdiff_t>(
                                                   std::min(fade, result.size() - clip.lead - clip.kept)));
    sink(middle);

    all.probability = std::max(all.probability, found.probability);
    const double offset_s = seconds(clip.start);
    for (const speaker::Interval& speech : found.speech) {
      const double start_s = offset_s + std::max(speech.start_s, seconds(clip.lead));
      const double end_s = offset_s + std::min(speech.end_s, seconds(clip.lead + clip.kept));
      if (start_s >= end_s) continue;
      if (all.speech.empty() || all.speech.back().end_s < start_s) all.speech.push_back({start_s});
      all.speech.back().end_s = end_s;
    }
  };
  for_each_clip(live, {kHistoryS * rate_hz, kHopS * rate_hz, kLookaheadS * rate_hz}, 1, progress,
                [&](const Clip& clip) -> HandOn { return [&join, clip] { join(clip); }; });
  return all;
}

}  // namespace earshot::extract
