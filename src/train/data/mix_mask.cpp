#include "train/data/mix_mask.hpp"

#include <algorithm>

#include "earshot/eval/mixing.hpp"

namespace earshot::train {

MixMask mix_mask(const Samples& speech, const Samples& interferer, double max_share, Random& random) {
  const std::size_t length = std::min(random.share(speech.size(), 0, max_share), interferer.size());
  const std::size_t start = random.below(speech.size() - length + 1);
  MixMask samples{speech, speech};
  eval::mix_into(std::span(samples.overlapped).subspan(start), std::span(interferer).first(length),
                 eval::gain_from_db(random.between(-5, 5)));
  std::ranges::fill(std::span(samples.masked).subspan(start, length), 0.F);
  return samples;
}

}  // namespace earshot::train
