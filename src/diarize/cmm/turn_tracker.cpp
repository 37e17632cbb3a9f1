#include "diarize/cmm/turn_tracker.hpp"

#include <algorithm>
#include <numeric>

#include "diarize/features/bin_analyzer.hpp"

namespace earshot::diarize {

std::string numbered_name(std::size_t index) { return "speaker" + std::to_string(index + 1); }

TurnTracker::TurnTracker(int sample_rate_hz, std::vector<std::string> names, double ring_out_s)
    : sample_rate_hz_(sample_rate_hz),
      ring_out_s_(ring_out_s),
      names_(std::move(names)),
      named_(names_.size()) {
  std::iota(named_.begin(), named_.end(), 0);
}

void TurnTracker::push(const Eigen::VectorXf& presence, Timeline& turns) {
  while (std::ssize(detectors_) + 1 < presence.size())
    detectors_.emplace_back(stft_for(sample_rate_hz_), sample_rate_hz_, frames_, ring_out_s_);
  for (std::size_t source = 0; source < detectors_.size(); ++source) {
    keep(detectors_[source].push(presence[static_cast<Eigen::Index>(source) + 1]), source, turns);
  }
  ++frames_;
}

void TurnTracker::finish(std::int64_t audio_frames, Timeline& turns) {
  for (std::size_t source = 0; source < detectors_.size(); ++source) {
    keep(detectors_[source].finish(static_cast<double>(audio_frames) / sample_rate_hz_), source, turns);
  }
}

void TurnTracker::keep(std::optional<Turn> turn, std::size_t source, Timeline& turns) {
  if (!turn) return;
  const std::size_t place = std::ranges::find(named_, source) - named_.begin();
  if (place == named_.size()) {
    named_.push_back(source);
    names_.push_back(numbered_name(place));
  }
  turns.push_back({turn->start_s, turn->end_s, names_[place]});
}

std::vector<Speaker> TurnTracker::speakers(const std::vector<std::optional<double>>& azimuths_deg) const {
  std::vector<Speaker> speakers;
  speakers.reserve(named_.size());
  for (const std::size_t source : named_)
    speakers.push_back({names_[speakers.size()], azimuths_deg[source], static_cast<int>(source) + 1});
  return speakers;
}

}  // namespace earshot::diarize
