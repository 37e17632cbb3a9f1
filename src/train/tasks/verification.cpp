#include "train/tasks/verification.hpp"

#include <algorithm>

namespace earshot::train {

std::vector<Samples> trial_pieces(const Corpus& corpus, int half, int cases, std::size_t length) {
  const std::span<const Recording> speakers = corpus.validation_speakers();
  Random random(0, half);
  std::vector<Samples> pieces(cases);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Recording& speaker = speakers[i % speakers.size()];
    const std::size_t room = std::max(speaker.size() / 2, length) - length;
    pieces[i] = speaker.excerpt(half * speaker.size() / 2 + random.below(room + 1), length);
  }
  return pieces;
}

Trials::Trials(const Matrix& first, const Matrix& second, const Impostors& impostors) {
  const Eigen::Index speakers = impostors.rows();
  const Matrix scores = first.rowwise().normalized() * second.rowwise().normalized().transpose();
  for (Eigen::Index i = 0; i < scores.rows(); ++i) {
    for (Eigen::Index j = 0; j < scores.cols(); ++j) {
      if (i % speakers == j % speakers) {
        same.push_back(scores(i, j));
      } else if (impostors(i % speakers, j % speakers)) {
        different.push_back(scores(i, j));
      }
    }
  }
  std::ranges::sort(same);
  std::ranges::sort(different, std::greater());
}

double Trials::equal_error_percent() const {
  std::size_t missed = 0;
  while (missed < same.size() && same[missed] < different[missed * different.size() / same.size()]) ++missed;
  return 100 * static_cast<double>(missed) / static_cast<double>(same.size());
}

}  // namespace earshot::train
