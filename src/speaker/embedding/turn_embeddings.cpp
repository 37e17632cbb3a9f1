#include "speaker/embedding/turn_embeddings.hpp"

#include <map>

#include "speaker/embedding/windows.hpp"

namespace earshot::speaker {

Matrix embed_turns(AudioSource& recording, const Timeline& timeline, const Encoder& encoder, int threads,
                   const Progress& progress) {
  constexpr double kMinHeardS = 1;
  constexpr Eigen::Index kWindowFrames = kMaxWindowSamples / kFrameSamples;
  const Timeline alone = overlap_free(timeline);
  // Of each turn, a window of the longest overlap-free stretch is heard, and of a long one also its end.
  std::map<Eigen::Index, std::pair<Frames, Eigen::Index>> by_start;
  for (Eigen::Index index = 0; index < std::ssize(timeline); ++index) {
    const Turn& turn = timeline[index];
    const auto within =
        std::ranges::subrange(std::ranges::lower_bound(alone, turn.start_s, {}, &Turn::start_s),
                              std::ranges::lower_bound(alone, turn.end_s, {}, &Turn::start_s));
    const auto length_s = [](const Turn& stretch) { return stretch.end_s - stretch.start_s; };
    const auto longest = std::ranges::max_element(within, {}, length_s);
    if (within.empty() || length_s(*longest) < kMinHeardS) continue;
    const Frames stretch{std::llround(longest->start_s / kFrameS), std::llround(longest->end_s / kFrameS)};
    const Eigen::Index length = std::min(stretch.count(), kWindowFrames);
    by_start[stretch.first] = {{stretch.first, stretch.first + length}, index};
    if (stretch.count() >= 2 * length)
      by_start[stretch.end - length] = {{stretch.end - length, stretch.end}, index};
  }
  std::vector<Window> windows;
  windows.reserve(by_start.size());
  for (const auto& entry : by_start) windows.push_back({entry.second.first});
  const Matrix heard = embed_windows(recording, windows, encoder, threads, progress);

  Matrix sums = Matrix::Zero(std::ssize(timeline), encoder.dimensions());
  Eigen::VectorXf seconds = Eigen::VectorXf::Zero(sums.rows());
  for (Eigen::Index row = 0; const auto& entry : by_start) {
    const auto& [frames, turn] = entry.second;
    sums.row(turn) += heard.row(row++);
    seconds[turn] += static_cast<float>(static_cast<double>(frames.count()) * kFrameS);
  }
  for (Eigen::Index turn = 0; turn < sums.rows(); ++turn)
    sums.row(turn) = sums.row(turn).normalized() * seconds[turn];
  return sums;
}

}  // namespace earshot::speaker
