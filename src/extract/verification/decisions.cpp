#include "extract/verification/decisions.hpp"

#include <algorithm>
#include <bit>

#include "speaker/detection/segmentation.hpp"

namespace earshot::extract {
namespace {

constexpr int kStates = 1 << kStreams;
using Scores = Eigen::Array<float, kStates, 1>;

// These are log-odds for each second, and add to those of the evidence. They were chosen on the scenes of
// tests/bench/extraction_errors.py.

/// Of the result and of the rest being the enrolled person, before the speaker model has heard them.
constexpr std::array kStreamPrior{1.F, 0.F};
/// Separation distorts a voice, so a stream that is heard beside the other gets this back.
constexpr float kSeparated = 0.5F;
/// Of the two streams being one person, where one talker is detected, and where two are.
constexpr float kLoneTalker = 3;
constexpr float kOverlap = -9;
/// That also falls by this share of the difference between their own log-odds.
constexpr float kUnlikeStreams = 0.5F;
/// Where no speech is detected, the streams' evidence has this weight.
constexpr float kUndetectedWeight = 0.4F;
/// So a pause is silenced if it lasts 2 s more than the margins of the speech around it.
constexpr float kPassedPause = -2;
constexpr float kCertain = 100;

/// The log-odds against each stream that starts or stops being passed.
constexpr float kChange = 1.5F;

Scores scores_in_doubt(const Evidence& frame) {
  const auto [result, rest] = frame.activity;
  const float keep = result * (frame.log_odds[0] - frame.shift + kStreamPrior[0]);
  const float swap = rest * (frame.log_odds[1] - frame.shift + kStreamPrior[1]);
  const float one_person = (frame.speaker_count > 1 ? kOverlap : kLoneTalker) -
                           kUnlikeStreams * std::abs(frame.log_odds[0] - frame.log_odds[1]);
  const Scores scores{
      0, keep + result * (frame.speaker_log_odds + rest * kSeparated),
      swap + rest * (frame.speaker_log_odds + result * kSeparated),
      keep + swap + std::max(result, rest) * frame.speaker_log_odds + result * rest * one_person};
  return frame.speaker_count > 0 ? scores : kUndetectedWeight * scores;
}

/// For each decision.
Scores scores_of(const Evidence& frame) {
  switch (frame.kind) {
    case Evidence::Kind::kFarFromSpeech:
      return {0, kPassedPause, kPassedPause, kPassedPause};
    case Evidence::Kind::kSurelyPresent:
      return {0, kCertain, 0, 0};
    case Evidence::Kind::kSurelyAbsent:
      return {kCertain, 0, 0, 0};
    case Evidence::Kind::kInDoubt:
      break;
  }
  return scores_in_doubt(frame);
}

std::vector<Decision> likeliest_path(std::span<const Evidence> frames) {
  std::vector<std::array<std::uint8_t, kStates>> came_from(frames.size());
  Scores totals = Scores::Zero();
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    Scores next = static_cast<float>(speaker::kFrameS) * scores_of(frames[frame]);
    for (unsigned state = 0; state < kStates; ++state) {
      Scores ways = totals;
      for (unsigned last = 0; last < kStates; ++last)
        ways[last] -= kChange * static_cast<float>(std::popcount(state ^ last));
      next[state] += ways.maxCoeff(&came_from[frame].at(state));
    }
    totals = next - next.maxCoeff();
  }
  std::vector<Decision> decisions(frames.size());
  std::uint8_t state = 0;
  totals.maxCoeff(&state);
  for (std::size_t frame = frames.size(); frame-- > 0; state = came_from[frame].at(state))
    decisions[frame] = static_cast<Decision>(state);
  return decisions;
}

}  // namespace

std::vector<Decision> decide(std::span<const Evidence> frames) {
  std::vector<Decision> decisions = likeliest_path(frames);
  bool is_sure = false;
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    if (frames[frame].kind != Evidence::Kind::kFarFromSpeech)
      is_sure = frames[frame].kind != Evidence::Kind::kInDoubt;
    if (is_sure) decisions[frame] = Decision::kByTimeline;
  }
  return decisions;
}

}  // namespace earshot::extract
