#include "speaker/embedding/survey.hpp"

#include "core/io/mono_source.hpp"
#include "core/parallel/clips.hpp"
#include "core/parallel/stages.hpp"
#include "speaker/detection/talkers.hpp"
#include "speaker/embedding/equaliser.hpp"

namespace earshot::speaker {
namespace {

constexpr int kNarrowReach = 4;
constexpr int kWideReach = 27;

/// The steps of a clip's middle, counted from the clip's start.
std::pair<Eigen::Index, Eigen::Index> middle_of(const Clip& clip, Eigen::Index steps) {
  const bool is_last = clip.lead + clip.kept == clip.samples.size();
  return {
      clip.lead / kStepSamples,
      is_last ? steps : static_cast<Eigen::Index>(clip.lead + clip.kept + kStepSamples - 1) / kStepSamples};
}

ClipLayout layout_for(int reach) {
  const std::size_t margin = ((kFeatureReachSteps + reach) / kCellSteps + 1UL) * kCellSteps * kStepSamples;
  return {margin, 16 * margin, margin};
}

/// Finds how many talk when, and the colour of their speech.
Equaliser first_pass(AudioSource& recording, Survey& whole, int threads, const Progress& progress) {
  Equaliser equaliser;
  const auto work = [&](const Clip& clip) -> HandOn {
    const Matrix powers = band_powers(clip.samples);
    const std::vector<std::uint8_t> talkers = count_talkers(spectral_features(powers));
    const auto [first, end] = middle_of(clip, std::ssize(talkers));
    std::vector<Eigen::Index> speech;
    for (Eigen::Index step = first; step < end; ++step) {
      if (talkers[step] > 0) speech.push_back(step * kFramesPerStep);
    }
    Equaliser colour;
    colour.add(powers(speech, Eigen::all));
    return [&whole, &equaliser, colour, part = std::vector(talkers.begin() + first, talkers.begin() + end)] {
      whole.talkers.insert(whole.talkers.end(), part.begin(), part.end());
      equaliser += colour;
    };
  };
  recording.rewind();
  for_each_clip(recording, layout_for(talkers_reach()), threads, progress, work);
  return equaliser;
}

std::vector<Cell> cells_of(const Clip& clip, const Matrix& features, const std::vector<std::uint8_t>& talkers,
                           const SpeakerEncoder<nn::EigenBackend>& encoder) {
  const Matrix steps = encoder.steps(features);
  const Matrix projected = encoder.project(steps);
  const std::int64_t offset = clip.start / kStepSamples;
  const auto alone_at = [&](Eigen::Index step) {
    return step >= 0 && step < std::min(features.rows(), std::ssize(talkers) - offset) &&
           talkers[offset + step] == 1;
  };
  std::vector<Cell> cells;
  const auto [first, end] = middle_of(clip, features.rows());
  for (Eigen::Index start = first; start < end; ++start) {
    if (!alone_at(start)) continue;
    Eigen::Index stop = start + 1;
    while (stop < end && stop % kCellSteps != 0 && alone_at(stop)) ++stop;
    Cell cell{.first_step = offset + start, .steps = static_cast<int>(stop - start)};
    const auto embed = [&](int reach) -> Eigen::VectorXf {
      Eigen::Index from = start;
      Eigen::Index to = stop;
      while (from > start - reach && alone_at(from - 1)) --from;
      while (to < stop + reach && alone_at(to)) ++to;
      cell.wide_steps = static_cast<int>(to - from);
      return encoder.pool(steps.middleRows(from, to - from), projected.middleRows(from, to - from))
          .row(0)
          .normalized();
    };
    cell.narrow = embed(kNarrowReach);
    cell.wide = embed(kWideReach);
    cells.push_back(std::move(cell));
    start = stop - 1;
  }
  return cells;
}

}  // namespace

Survey survey(AudioSource& recording, const SpeakerEncoder<nn::EigenBackend>& encoder, int threads,
              const Progress& progress) {
  Survey whole;
  MonoSource mono(recording, kRateHz, [&](std::int64_t frames) {
    whole.seconds = static_cast<double>(frames) / recording.format().sample_rate_hz;
  });
  const Equaliser::Gains gains = first_pass(mono, whole, threads, stage(progress, 0, 0.3)).gains();
  const auto work = [&](const Clip& clip) -> HandOn {
    return [&whole, cells = cells_of(clip, equalised_features(band_powers(clip.samples), gains),
                                     whole.talkers, encoder)] {
      whole.cells.insert(whole.cells.end(), cells.begin(), cells.end());
    };
  };
  mono.rewind();
  for_each_clip(mono, layout_for(2 * kWideReach), threads, stage(progress, 0.3, 1), work);
  return whole;
}

}  // namespace earshot::speaker
