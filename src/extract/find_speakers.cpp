#include <algorithm>

#include "core/check.hpp"
#include "earshot/extract/conversation.hpp"
#include "extract/model.hpp"
#include "speaker/clustering/clustering.hpp"

namespace earshot::extract {
namespace {

constexpr double kMaxGapS = 0.6;
constexpr double kMinTurnS = 0.2;

struct Stretch {
  std::int64_t first_step;
  std::int64_t end_step;
  int speaker;
};

/// An overlap belongs to the two people who talk alone nearest to it: mostly the one before and the one
/// after.
std::vector<Stretch> overlaps(const std::vector<std::uint8_t>& talkers, const std::vector<Stretch>& alone,
                              int speakers) {
  std::vector<std::vector<Stretch>> by_speaker(speakers);
  for (const Stretch& stretch : alone) by_speaker[stretch.speaker].push_back(stretch);
  std::vector<Stretch> found;
  for (auto first = std::ranges::find(talkers, 2); first != talkers.end();) {
    const auto end = std::find_if(first, talkers.end(), [](std::uint8_t count) { return count != 2; });
    const Stretch overlap{first - talkers.begin(), end - talkers.begin(), 0};
    std::vector<std::pair<std::int64_t, int>> distances;
    for (int speaker = 0; speaker < speakers; ++speaker) {
      const std::vector<Stretch>& own = by_speaker[speaker];
      const auto after = std::ranges::lower_bound(own, overlap.end_step, {}, &Stretch::first_step);
      const std::int64_t far = std::ssize(talkers);
      distances.emplace_back(
          std::min(after == own.end() ? far : after->first_step - overlap.end_step,
                   after == own.begin() ? far : overlap.first_step - (after - 1)->end_step),
          speaker);
    }
    std::erase_if(distances,
                  [&](const auto& entry) { return by_speaker[entry.second].empty() && !alone.empty(); });
    std::ranges::sort(distances);
    distances.resize(std::min<std::size_t>(distances.size(), 2));
    for (const auto& entry : distances) found.push_back({overlap.first_step, overlap.end_step, entry.second});
    first = std::find(end, talkers.end(), 2);
  }
  return found;
}

/// Joins each speaker's stretches across short gaps, and names the speakers.
Timeline to_turns(std::vector<Stretch> stretches, double seconds) {
  std::ranges::stable_sort(stretches, {}, &Stretch::first_step);
  Timeline turns;
  std::map<int, std::size_t> last_turn;
  for (const Stretch& stretch : stretches) {
    const double start_s = std::max(start_of_step_s(stretch.first_step), 0.0);
    const auto last = last_turn.find(stretch.speaker);
    if (last == last_turn.end() || start_s - turns[last->second].end_s > kMaxGapS) {
      last_turn[stretch.speaker] = turns.size();
      turns.push_back({start_s, 0, std::to_string(stretch.speaker)});
    }
    turns[last_turn[stretch.speaker]].end_s = std::min(start_of_step_s(stretch.end_step), seconds);
  }
  std::erase_if(turns, [](const Turn& turn) { return turn.end_s - turn.start_s < kMinTurnS; });
  std::map<std::string, std::string> names;
  for (const std::string& number : speakers_of(turns))
    names.emplace(number, "speaker" + std::to_string(names.size() + 1));
  rename_speakers(turns, names);
  return turns;
}

}  // namespace

Timeline find_speakers(AudioSource& recording, const ConversationOptions& options, const Progress& progress) {
  if (options.speakers) in_range("the number of speakers", *options.speakers, 1, kMaxSpeakersFound);
  const speaker::Survey found = survey(recording, options.model.impl().encoder, options.threads, progress);
  const std::vector<int> labels = cluster_cells(found.cells, options.speakers);
  std::vector<Stretch> stretches;
  stretches.reserve(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    stretches.push_back(
        {found.cells[i].first_step, found.cells[i].first_step + found.cells[i].steps, labels[i]});
  }
  const int speakers =
      labels.empty() ? std::min(options.speakers.value_or(2), 2) : std::ranges::max(labels) + 1;
  std::ranges::copy(overlaps(found.talkers, stretches, speakers), std::back_inserter(stretches));
  return to_turns(std::move(stretches), found.seconds);
}

}  // namespace earshot::extract
