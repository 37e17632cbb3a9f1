#include "extract/turn_embeddings.hpp"

#include <algorithm>
#include <map>

#include "core/io/block_reader.hpp"
#include "core/io/mono_source.hpp"
#include "core/parallel/parallel.hpp"
#include "extract/model.hpp"
#include "speaker/embedding/equaliser.hpp"

namespace earshot::extract {
namespace {

/// Of a turn, the longest overlap-free stretch is heard, within these limits.
constexpr double kMinHeardS = 1;
constexpr double kMaxHeardS = 7;
/// The recording's colour is known well enough from this many stretches, which wait for it.
constexpr std::size_t kColourWindows = 60;

struct Window {
  std::size_t length;
  Eigen::Index turn;
};

/// By their first samples.
std::map<std::size_t, Window> windows_of(const Timeline& timeline) {
  const Timeline alone = overlap_free(timeline);
  std::map<std::size_t, Window> windows;
  for (Eigen::Index index = 0; index < std::ssize(timeline); ++index) {
    const Turn& turn = timeline[index];
    const auto within =
        std::ranges::subrange(std::ranges::lower_bound(alone, turn.start_s, {}, &Turn::start_s),
                              std::ranges::lower_bound(alone, turn.end_s, {}, &Turn::start_s));
    const auto length_s = [](const Turn& stretch) { return stretch.end_s - stretch.start_s; };
    const auto longest = std::ranges::max_element(within, {}, length_s);
    if (within.empty() || length_s(*longest) < kMinHeardS) continue;
    const std::size_t samples = std::llround(std::min(length_s(*longest), kMaxHeardS) * kRateHz);
    windows[std::llround(longest->start_s * kRateHz)] = {samples - 1, index};
  }
  return windows;
}

}  // namespace

Matrix embed_turns(AudioSource& recording, const Timeline& timeline, const Model& model,
                   const Progress& progress, int threads) {
  Matrix embeddings = Matrix::Zero(std::ssize(timeline), model.impl().embedding_size);
  std::optional<speaker::Equaliser::Gains> gains;
  std::map<Eigen::Index, Matrix> waiting;
  speaker::Equaliser equaliser;
  const auto embed = [&](Eigen::Index turn, Matrix powers) -> HandOn {
    const double seconds = static_cast<double>(powers.rows()) * kStepS / kFramesPerStep;
    embeddings.row(turn) =
        model.impl().encoder(speaker::equalised_features(std::move(powers), *gains)).normalized() * seconds;
    return [] {};
  };
  OrderedWork work(threads);
  const auto embed_waiting = [&] {
    work.finish();
    gains = equaliser.gains();
    for (auto& entry : waiting) work.add([&] { return embed(entry.first, std::move(entry.second)); });
  };

  MonoSource mono(recording, kRateHz);
  mono.rewind();
  BlockReader reader(mono, progress);
  std::vector<float> buffer;
  std::size_t position = 0;
  for (std::size_t heard = 0; const auto& [start, window] : windows_of(timeline)) {
    for (std::size_t skipped = 1; position < start && skipped > 0; position += skipped)
      skipped = reader.read(buffer, 0, start - position).size();
    const std::span<const float> read = reader.fill(buffer, 0, window.length);
    if (read.size() < window.length) break;
    position += read.size();
    work.add(
        [&, turn = window.turn, samples = std::vector(read.begin(), read.end()), waits = !gains]() -> HandOn {
          if (!waits) return embed(turn, band_powers(samples));
          return [&, turn, powers = band_powers(samples)] { equaliser.add(waiting[turn] = powers); };
        });
    if (++heard == kColourWindows) embed_waiting();
  }
  if (!gains) embed_waiting();
  work.finish();
  return embeddings;
}

}  // namespace earshot::extract
