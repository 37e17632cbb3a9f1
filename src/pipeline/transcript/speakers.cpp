#include <algorithm>
#include <cmath>
#include <span>

#include "core/checked_speakers.hpp"
#include "core/text/text.hpp"
#include "earshot/pipeline/transcript.hpp"
#include "pipeline/transcript/punctuation.hpp"
#include "pipeline/transcript/words.hpp"

// The speakers of all words are the cheapest path (Viterbi) through two costs, both in seconds: the time of a
// word in which its speaker is silent, and each change of speaker. A recognizer's times are often a word out,
// and the second cost then moves a change to the end of the sentence.

namespace earshot::pipeline {
namespace {

constexpr double kChangeInClauseS = 0.2;
constexpr double kChangeAtClauseS = 0.1;
constexpr double kChangeAtSentenceS = 1e-7;  // only breaks ties

/// The most that a word costs for its distance from the speaker's nearest turn.
constexpr double kFarS = 0.2;
constexpr double kHalfFarS = 0.5;

/// Whisper gives some words no time at all.
constexpr double kShortestWordS = 0.2;

/// When one speaker talks.
class Talk {
 public:
  Talk(const Timeline& timeline, const std::string& speaker) {
    std::vector<Stretch> turns;
    for (const Turn& turn : timeline) {
      if (turn.speaker == speaker) turns.push_back({turn.start_s, turn.end_s});
    }
    std::ranges::sort(turns, {}, &Stretch::start_s);
    for (const Stretch& turn : turns) {
      if (stretches_.empty() || turn.start_s > stretches_.back().end_s) {
        stretches_.push_back({turn.start_s, turn.end_s, seconds_before(turn.start_s)});
      } else {
        stretches_.back().end_s = std::max(stretches_.back().end_s, turn.end_s);
      }
    }
  }

  /// Of giving this speaker what is said from `start_s` to `end_s`.
  [[nodiscard]] double cost(double start_s, double end_s) const {
    const auto next = std::ranges::upper_bound(stretches_, start_s, {}, &Stretch::end_s);
    double distance_s = next == stretches_.end() ? kMaxSeconds : std::max(next->start_s - end_s, 0.0);
    if (next != stretches_.begin()) distance_s = std::min(distance_s, start_s - std::prev(next)->end_s);
    const double silent_s = end_s - start_s - (seconds_before(end_s) - seconds_before(start_s));
    return silent_s + kFarS * distance_s / (distance_s + kHalfFarS);
  }

 private:
  struct Stretch {
    double start_s = 0;
    double end_s = 0;
    double talk_before_s = 0;
  };

  [[nodiscard]] double seconds_before(double time_s) const {
    const auto after = std::ranges::upper_bound(stretches_, time_s, {}, &Stretch::start_s);
    if (after == stretches_.begin()) return 0;
    const Stretch& last = *std::prev(after);
    return last.talk_before_s + std::min(time_s, last.end_s) - last.start_s;
  }

  std::vector<Stretch> stretches_;
};

/// Takes the words, or the segments that have none, in order.
class Path {
 public:
  Path(const Timeline& timeline, const std::vector<std::string>& speakers, bool is_punctuated)
      : is_punctuated_(is_punctuated), costs_(speakers.size()) {
    for (const std::string& speaker : speakers) talks_.emplace_back(timeline, speaker);
  }

  void add(double start_s, double end_s, std::string_view text, bool ends_segment) {
    check_times(start_s, end_s);
    const double margin_s = std::max(kShortestWordS - (end_s - start_s), 0.0) / 2;
    const double by_change = costs_[leaders_.emplace_back(leader())] + change_s_;
    for (std::size_t speaker = 0; speaker < costs_.size(); ++speaker) {
      changed_.push_back(by_change < costs_[speaker]);
      costs_[speaker] =
          std::min(by_change, costs_[speaker]) + talks_[speaker].cost(start_s - margin_s, end_s + margin_s);
    }
    const Ending ending = ending_of(text);
    change_s_ = ending == Ending::kSentence                                    ? kChangeAtSentenceS
                : ending == Ending::kClause || ends_segment || !is_punctuated_ ? kChangeAtClauseS
                                                                               : kChangeInClauseS;
  }

  /// The speaker of each.
  [[nodiscard]] std::vector<std::size_t> cheapest() const {
    std::vector<std::size_t> speakers(leaders_.size());
    for (std::size_t speaker = leader(), index = speakers.size(); index-- > 0;) {
      speakers[index] = speaker;
      if (changed_[index * costs_.size() + speaker]) speaker = leaders_[index];
    }
    return speakers;
  }

 private:
  [[nodiscard]] std::size_t leader() const { return std::ranges::min_element(costs_) - costs_.begin(); }

  bool is_punctuated_;  ///< If not, a clause may end anywhere.
  std::vector<Talk> talks_;
  std::vector<double> costs_;         ///< Of the cheapest path that ends with each speaker.
  std::vector<std::size_t> leaders_;  ///< For each word: whose path was the cheapest before it.
  std::vector<bool> changed_;         ///< For each word and speaker: whether their path came from that one.
  double change_s_ = 0;
};

std::string joined(std::span<const Word> words) {
  std::string text;
  for (const Word& word : words) text += word.text;
  return text;
}

/// The part of `whole` from word `from` to before word `to`. It keeps the ends that it shares with it.
Segment part_of(const Segment& whole, std::size_t from, std::size_t to) {
  Segment part{.words = {whole.words.begin() + static_cast<std::ptrdiff_t>(from),
                         whole.words.begin() + static_cast<std::ptrdiff_t>(to)}};
  part.words[0].text.erase(0, part.words[0].text.find_first_not_of(kWhiteSpace));
  part.text = joined(part.words);
  part.start_s = part.words.front().start_s;
  part.end_s = std::max(part.start_s, part.words.back().end_s);
  if (from == 0) part.start_s = std::min(part.start_s, whole.start_s);
  if (to == whole.words.size()) part.end_s = std::max(part.end_s, whole.end_s);
  return part;
}

}  // namespace

Transcript assign_speakers(Transcript transcript, const Timeline& timeline) {
  std::vector<std::string> names = checked_speakers(timeline);
  if (names.empty()) names.emplace_back(kUnknownSpeaker);
  bool is_punctuated = false;
  for (Segment& segment : transcript) {
    if (segment.text.empty()) segment.text = joined(segment.words);
    if (joined(segment.words) != segment.text) cut_into_words(segment);
    is_punctuated = is_punctuated || ending_of(segment.text) != Ending::kNone;
  }
  Path path(timeline, names, is_punctuated);
  for (const Segment& segment : transcript) {
    if (segment.words.empty()) path.add(segment.start_s, segment.end_s, segment.text, true);
    for (const Word& word : segment.words)
      path.add(word.start_s, word.end_s, word.text, &word == &segment.words.back());
  }
  const std::vector<std::size_t> speakers = path.cheapest();
  std::span<const std::size_t> rest = speakers;
  Transcript assigned;
  for (Segment& segment : transcript) {
    const std::span<const std::size_t> own = rest.first(std::max<std::size_t>(segment.words.size(), 1));
    rest = rest.subspan(own.size());
    for (std::size_t from = 0, to = 1; to <= own.size(); ++to) {
      if (to < own.size() && own[to] == own[from]) continue;
      // NOLINTNEXTLINE(bugprone-use-after-move): a segment that is moved whole has no later part
      assigned.push_back(to - from == own.size() ? std::move(segment) : part_of(segment, from, to));
      assigned.back().speaker = names[own[from]];
      from = to;
    }
  }
  return assigned;
}

}  // namespace earshot::pipeline
