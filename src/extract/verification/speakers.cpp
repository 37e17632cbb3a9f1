#include "extract/verification/speakers.hpp"

#include <algorithm>

#include "extract/verification/trial.hpp"

namespace earshot::extract {
namespace {

using Eigen::Index;
using speaker::Frames;
using speaker::kFrameS;

// These were chosen on the scenes of tests/bench/extraction_errors.py.

/// A speaker is the enrolled person above this. It is over 0, as most speakers are someone else.
constexpr float kThresholdLogOdds = 2.1F;
/// One person may have been taken for two, but a speaker this far behind the best is only a like voice.
constexpr float kRunnerUpLogOdds = 3.5F;
/// A speaker's log-odds count for each second of their turns: up to this, and with this weight.
constexpr float kMaxLogOdds = 3;
constexpr float kSpeakerWeight = 1.8F;
/// They count half if they stand on this much lone speech.
constexpr float kHalfEvidenceS = 5;

/// What it takes to trust a speaker of a conversation. Scraps from between overlaps hold both voices.
struct Trust {
  float lone_s;
  float lone_share;
  float log_odds;
};
constexpr Trust kToEnrolFrom{2, 0.4F, 0};
/// To leave their turns unchecked.
constexpr Trust kToSettle{4, 0.4F, 3};

/// How far the edges of speech, of turns and of overlap may be from where they are detected.
constexpr Index kEdgeFrames = 40;

Frames frames_of(const Turn& turn, Index all) {
  return Frames{std::lround(turn.start_s / kFrameS), std::lround(turn.end_s / kFrameS)}.widened(0, all);
}

struct Speaker {
  Trial lone;
  float speech_s = 0;
  float log_odds = 0;  ///< Against the others of the recording too.

  [[nodiscard]] float lone_share() const { return lone.seconds() / std::max(speech_s, 1e-3F); }
  [[nodiscard]] bool meets(Trust trust) const {
    return lone.seconds() >= trust.lone_s && lone_share() >= trust.lone_share &&
           std::abs(log_odds) >= trust.log_odds;
  }
  [[nodiscard]] float weighted_log_odds() const {
    return kSpeakerWeight * std::clamp(log_odds, -kMaxLogOdds, kMaxLogOdds) * lone_share() * lone.seconds() /
           (lone.seconds() + kHalfEvidenceS);
  }
};

using Speakers = std::map<std::string, Speaker>;

Speakers gather_speakers(const Diarized& diarized, const Voice::Impl& enrolled) {
  const auto& [segmentation, windows, embeddings, groups] = diarized.observed;
  const auto middle = [](const speaker::Window& window) {
    return (window.frames.first + window.frames.end) / 2;
  };
  Speakers speakers;
  for (const Turn& turn : diarized.timeline) {
    Speaker& of_turn = speakers.try_emplace(turn.speaker, Speaker{Trial(enrolled)}).first->second;
    const Frames frames = frames_of(turn, std::ssize(segmentation.speaker_counts));
    for (auto window = std::ranges::lower_bound(windows, frames.first, {}, middle);
         window != windows.end() && middle(*window) < frames.end; ++window)
      of_turn.lone.add(embeddings.row(window - windows.begin()), window->seconds);
    for (Index frame = frames.first; frame < frames.end; ++frame)
      of_turn.speech_s += segmentation.speaker_counts[frame] > 0 ? static_cast<float>(kFrameS) : 0;
  }
  return speakers;
}

/// Each frame takes the highest kind that lies within `kEdgeFrames`.
void spread_kinds(std::span<Evidence> evidence) {
  using Kind = Evidence::Kind;
  for (const Kind kind : {Kind::kSurelyAbsent, Kind::kSurelyPresent, Kind::kInDoubt}) {
    const auto is_of_kind = [&](Index frame) { return evidence[frame].kind == kind; };
    for (const Frames& run : speaker::runs_of(std::ssize(evidence), is_of_kind)) {
      for (auto [frame, end] = run.widened(kEdgeFrames, std::ssize(evidence)); frame < end; ++frame)
        evidence[frame].kind = std::max(evidence[frame].kind, kind);
    }
  }
}

/// Whom the timeline finds in a frame.
struct Talking {
  const Speaker* likeliest = nullptr;
  int count = 0;
  bool are_settled = true;

  void add(const Speaker& speaker) {
    if (likeliest == nullptr || likeliest->log_odds < speaker.log_odds) likeliest = &speaker;
    ++count;
    are_settled = are_settled && speaker.meets(kToSettle);
  }
};

std::vector<Evidence> evidence_of(const Diarized& diarized, const Speakers& speakers) {
  const std::vector<std::uint8_t>& speaker_counts = diarized.observed.segmentation.speaker_counts;
  std::vector<Talking> talking(speaker_counts.size());
  for (const Turn& turn : diarized.timeline) {
    for (auto [frame, end] = frames_of(turn, std::ssize(speaker_counts)); frame < end; ++frame)
      talking[frame].add(speakers.at(turn.speaker));
  }
  std::vector<Evidence> evidence(speaker_counts.size());
  for (std::size_t frame = 0; frame < speaker_counts.size(); ++frame) {
    const auto [likeliest, count, are_settled] = talking[frame];
    Evidence& of = evidence[frame];
    of.speaker_count = speaker_counts[frame];
    if (likeliest != nullptr) of.speaker_log_odds = likeliest->weighted_log_odds();
    if (of.speaker_count == 0) continue;
    of.kind = Evidence::Kind::kInDoubt;
    // With one speaker found, they may be two who talk at once throughout.
    if (likeliest != nullptr && speakers.size() > 1 && count >= of.speaker_count && are_settled)
      of.kind = likeliest->log_odds > 0 ? Evidence::Kind::kSurelyPresent : Evidence::Kind::kSurelyAbsent;
  }
  spread_kinds(evidence);
  return evidence;
}

}  // namespace

VerifiedSpeakers verify_speakers(const Diarized& diarized, const Voice::Impl& enrolled) {
  Speakers speakers = gather_speakers(diarized, enrolled);
  VerifiedSpeakers verified;
  for (const auto& entry : speakers) {
    if (entry.second.lone.seconds() > 0)
      verified.best_log_odds = std::max(verified.best_log_odds, std::optional(entry.second.lone.log_odds()));
  }
  const float threshold = std::max(verified.best_log_odds.value_or(0) - kRunnerUpLogOdds, kThresholdLogOdds);
  for (auto& entry : speakers) entry.second.log_odds = entry.second.lone.log_odds() - threshold;
  verified.evidence = evidence_of(diarized, speakers);
  for (Evidence& frame : verified.evidence) frame.shift = threshold - kThresholdLogOdds;
  std::map<std::string, std::string> names;
  for (const auto& [name, heard] : speakers) {
    if (speakers.size() > 1 && heard.log_odds > 0 && heard.meets(kToEnrolFrom)) names[name] = kTarget;
  }
  if (!names.empty()) rename_speakers(verified.timeline = diarized.timeline, names);
  return verified;
}

}  // namespace earshot::extract
