#include "diarize/beamform/speaker_activity.hpp"

#include <algorithm>

#include "core/checked_speakers.hpp"

namespace earshot::diarize {
namespace {

/// A turn's sound starts a little before it, and rings on after it.
constexpr double kLeadS = 0.1;
constexpr double kRingS = 0.17;
constexpr float kFadeS = 0.005F;

}  // namespace

SpeakerActivity::SpeakerActivity(const Timeline& timeline) {
  const std::vector<std::string> names = checked_speakers(timeline);
  turns_.resize(names.size());
  Timeline in_order = timeline;
  std::ranges::sort(in_order, {}, &Turn::start_s);
  for (const Turn& turn : in_order) {
    std::vector<Stretch>& own = turns_[std::ranges::find(names, turn.speaker) - names.begin()];
    if (own.empty() || turn.start_s > own.back().end_s) own.push_back({turn.start_s, turn.end_s});
    own.back().end_s = std::max(own.back().end_s, turn.end_s);
  }
}

Speakers SpeakerActivity::at(double time_s) const {
  Speakers heard = 0;
  for (std::size_t speaker = 0; speaker < speakers(); ++speaker) {
    if (!during(speaker, time_s - kRingS, time_s + kLeadS).empty()) heard |= Speakers{1} << speaker;
  }
  return heard;
}

void SpeakerActivity::gate(Matrix& samples, double start_s, int sample_rate_hz) const {
  const double seconds = static_cast<double>(samples.rows() - 1) / sample_rate_hz;
  const Eigen::ArrayXf offsets_s = Eigen::ArrayXf::LinSpaced(samples.rows(), 0, static_cast<float>(seconds));
  for (std::size_t speaker = 0; speaker < speakers(); ++speaker) {
    Eigen::ArrayXf inside_s = Eigen::ArrayXf::Zero(samples.rows());
    for (const Stretch& turn : during(speaker, start_s, start_s + seconds))
      inside_s = inside_s.max((offsets_s - static_cast<float>(turn.start_s - start_s))
                                  .min(static_cast<float>(turn.end_s - start_s) - offsets_s));
    inside_s = (inside_s / kFadeS).min(1.F);
    samples.col(static_cast<Eigen::Index>(speaker)).array() *= inside_s;
  }
}

std::span<const SpeakerActivity::Stretch> SpeakerActivity::during(std::size_t speaker, double start_s,
                                                                  double end_s) const {
  const std::vector<Stretch>& own = turns_[speaker];
  const auto first = std::ranges::upper_bound(own, start_s, {}, &Stretch::end_s);
  return {first, std::ranges::lower_bound(first, own.end(), end_s, {}, &Stretch::start_s)};
}

}  // namespace earshot::diarize
